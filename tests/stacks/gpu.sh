cuda libcublasLt.so
"$TESTS/../scripts/check-gpu" "$SOLD"
