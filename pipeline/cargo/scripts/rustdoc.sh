#!/bin/sh
# Cargo calls this in place of rustdoc. The heading says which package the results belong to.
# Showing output stops rustdoc from merging doctests, so that each is a program of its own.

echo "adequacy-package $CARGO_MANIFEST_DIR"
exec rustdoc "$@" -L "dependency=$ADEQUACY_RUNTIME" --cap-lints allow -C strip=debuginfo \
    --test-args --show-output
