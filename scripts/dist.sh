#!/bin/sh
# Packs a built program, its manual, completions and schemas: dist.sh PROGRAM FOLDER.
set -eu

program=$1 folder=$2
name=$("$program" --version | tr ' ' -)-$(rustc --print host-tuple)
stage=$folder/$name
rm -rf "$stage"
mkdir -p "$stage/completions" "$stage/schemas"
cp -R "$program" README.md CHANGELOG.md CITATION.cff LICENSE-* configs docs "$stage"
rm -r "$stage/configs/evaluation"
"$program" completions bash > "$stage/completions/adequacy.bash"
"$program" completions zsh > "$stage/completions/_adequacy"
"$program" completions fish > "$stage/completions/adequacy.fish"
for document in study measurement; do
    "$program" schema $document > "$stage/schemas/$document.schema.json"
done
tar --create --gzip --owner 0 --group 0 --file "$stage.tar.gz" --directory "$folder" "$name"
rm -r "$stage"
echo "Wrote $stage.tar.gz"
