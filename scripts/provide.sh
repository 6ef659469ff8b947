#!/bin/sh
# Installs the named programs that are missing, or prints the one command that would.
set -eu

command='' compiler='gcc' jdk='openjdk'
while IFS=$(printf '\t') read -r candidate its_compiler its_jdk; do
    if [ -z "$command" ] && command -v "${candidate%% *}" > /dev/null; then
        command=$candidate compiler=$its_compiler jdk=$its_jdk
    fi
done < "$(dirname "$0")/installers.tsv"

packages=''
for program; do
    command -v "$program" > /dev/null && continue
    case $program in
        bwrap) packages="$packages bubblewrap" ;;
        cc) packages="$packages $compiler" ;;
        genhtml) packages="$packages lcov" ;;
        javac) packages="$packages $jdk" ;;
        mvn) packages="$packages maven" ;;
        munged) packages="$packages munge" ;;
        sbatch) packages="$packages slurm-client" ;;
        npx) packages="$packages npm" ;;
        pdflatex) packages="$packages texlive-latex-base" ;;
        *) packages="$packages ${program##*/}" ;;
    esac
done
[ -z "$packages" ] && exit 0

if [ -z "$command" ]; then
    echo "Install these with your package manager, then try again:$packages" >&2
    exit 1
fi
# A fresh Debian has no list of packages yet.
case $command in apt-get*) command="apt-get update && $command" ;; esac

echo "Installing$packages" >&2
if [ "$(id -u)" = 0 ]; then
    sh -c "$command$packages" && exit 0
elif command -v sudo > /dev/null; then
    sudo sh -c "$command$packages" && exit 0
fi
echo "That needs root. Run this, then try again: sudo sh -c '$command$packages'" >&2
exit 1
