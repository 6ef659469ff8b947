#!/bin/sh
# rustdoc calls this to run a doctest's program, which it then deletes. This keeps the program and
# fails, since rustdoc prints a test's output under its name only when it fails.

# A `should_panic` test passes that way, and is known by the line in its main function's name.
line=$(grep -a -o -m 1 '_doctest_main_[[:alnum:]_]*' "$1" | sed -n '1s/.*_\([0-9][0-9]*\)_[0-9].*/\1/p')
kept=$(mktemp "$ADEQUACY_DOCTESTS/$(date +%s%N)-$CARGO_PKG_NAME-XXXX.line$line")
cp --preserve=mode "$1" "$kept" && echo "adequacy-doctest $kept"
exit 1
