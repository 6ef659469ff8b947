#!/bin/sh
# Makes a base for the worker image without a registry: Debian 12, and this machine's Rust.
# Usage: base-image.sh ENGINE NAME
set -eu
engine=$1 name=$2

"$engine" image inspect "$name" > /dev/null 2>&1 && exit 0
archive=$(mktemp --suffix .tar)
trap 'rm "$archive"' EXIT
mmdebstrap --quiet --variant=apt bookworm "$archive"
tar --append --file "$archive" --directory "$(rustc --print sysroot)" --owner 0 --group 0 \
    --transform 's,^,./opt/rust/,S' bin lib libexec
"$engine" import --change 'ENV PATH=/opt/rust/bin:/usr/sbin:/usr/bin:/sbin:/bin' "$archive" "$name"
