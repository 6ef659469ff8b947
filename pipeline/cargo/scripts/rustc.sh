#!/bin/bash
# Cargo calls this in place of rustc, with rustc's path as the first argument. It links the runtime
# into the subject's crates and, in the first build, records how each is compiled.
# It needs bash, as dash drops variables with names like `CARGO_BIN_EXE_my-tool`.

# For the subject's crates, Cargo has it wrap itself.
[ "$1" = "$0" ] && shift

folder='' suffix='' is_test='' is_example='' previous='' optimize=${ADEQUACY_OPTIMIZE:-}
for argument; do
    case "$previous $argument" in
        "-C extra-filename="*) suffix=${argument#*=} ;;
        "--out-dir "*) folder=$argument ;;
        *" --test" | "--cfg test") is_test=yes ;;
        "-C opt-level="* | *" -Copt-level="* | *" -O") optimize='' ;;
    esac
    [[ $ADEQUACY_EXAMPLES == *$'\n'"$argument"$'\n'* ]] && is_example=yes
    previous=$argument
done

# Huge pages spare the compiler half of its page faults.
compile() { MALLOC_CONF=thp:always,metadata_thp:always exec "$@"; }

if [ -z "${CARGO_PRIMARY_PACKAGE:-}" ]; then
    # A build script's own calls have no crate's name.
    if [[ -z ${CARGO_CRATE_NAME:-} || " $ADEQUACY_UNNEEDED " != *" $CARGO_PKG_NAME@$CARGO_PKG_VERSION "* ]]; then
        compile "$@" -L "dependency=$ADEQUACY_RUNTIME"
    fi
    # What another suite has left would hide that it is missing, and its `.d` make Cargo keep it so.
    rm -f "$folder/"{,lib}"$CARGO_CRATE_NAME$suffix"{,.*}
    # Cargo runs a build script even so.
    if [[ $CARGO_CRATE_NAME == build_script_* ]]; then
        echo '#!/bin/sh' > "$folder/$CARGO_CRATE_NAME$suffix"
        chmod +x "$folder/$CARGO_CRATE_NAME$suffix"
    fi
    exit 0
fi

# The folder is HASH/out, and no other crate's.
unit=${folder%/*}
unit=$ADEQUACY_UNITS/${unit##*/}

set -- "$@" -L "dependency=$ADEQUACY_RUNTIME" --cap-lints allow \
    --extern "__adequacy=$ADEQUACY_RUNTIME/libadequacy_${ADEQUACY_OPTIMIZE:+inline_}runtime.rlib"
recorder=$ADEQUACY_RUNTIME/libadequacy_recorder.rlib
[ -e "$recorder" ] && set -- "$@" --extern "__adequacy_recorder=$recorder"

if [ -n "$optimize" ]; then
    # Optimizing turns off these assertions and the checks for overflow. A later option still can.
    compiler=$1
    shift
    set -- "$compiler" -C opt-level=1 -C debug-assertions=on "$@"
fi

if [ -z "${ADEQUACY_FIRST_BUILD:-}" ]; then
    [ -e "$unit.broken" ] && exit 0
    compile "$@" --force-warn deprecated --force-warn unreachable_code
fi

rm -f "$unit.broken"
if [ -n "$is_test" ] || [ -z "$is_example" ]; then
    printf '%s\0' "$@" > "$unit.args"
    env -0 > "$unit.env"
    if [ -z "$is_test" ]; then
        "$@" --print cfg > "$unit.cfg"
        compile "$@"
    fi
fi

# Tests and examples are only checked for now. One that does not compile is left out from here on.
# Cargo would take a program that another suite has left for the result.
rm -f "$folder/$CARGO_CRATE_NAME$suffix"
for argument; do
    shift
    [ "$argument" = --emit=dep-info,link ] && argument=--emit=dep-info,metadata
    set -- "$@" "$argument"
done
(compile "$@")
case $? in
    0) ;;
    137) exit 137 ;; # Killed, which says nothing about the test.
    *) : > "$unit.broken" ;;
esac
