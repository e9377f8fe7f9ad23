# The verifier notices damage to each part that makes a program standalone.
need python3
simple_closure
merge in/main -o out/main --standalone --gconv "$([[ $TARGET == "$HOST" ]] && echo latin1 || echo none)"
python3 -B "$TESTS/standalone/damage.py" out/main "$SOLD" "${SEARCH[@]}" --check-only in/main -o
