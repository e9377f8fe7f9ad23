# The fuzzer's seeds, and mutations of them, go through reading, merging and verifying.
"$TESTS/fuzz/make-corpus" "$SOLD" corpus
TMPDIR=$PWD "$(dirname "$SOLD")/sold_replay" corpus/*
