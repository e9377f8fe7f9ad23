# A warning shows its name, by which it alone can be accepted.
library base -Wl,-z,execstack <<<'int base(void) { return 42; }'
top_calls_base
caller
merged=(in/libtop.so -o out/libtop.so)
says '^sold: warning: libbase.so .* \[executable-stack\]$' merge "${merged[@]}" --report report.json
python3 -c 'import json; assert json.load(open("report.json"))["warning_names"] == ["executable-stack"]'
never_says . merge "${merged[@]}" --fatal-warnings --no-warn executable-stack
refuses '\[idle-flag\]' in/libtop.so --fatal-warnings --no-warn executable-stack -e libnothing
never_says . merge "${merged[@]}" --fatal-warnings --no-warn executable-stack,idle-flag -e libnothing
refuses "no warning is named 'exec-stack'" in/libtop.so --no-warn exec-stack

both_ways --fatal-warnings --no-execstack
says 'STACK.* RW ' readelf -lW out/libtop.so
sold --check-only "${merged[@]}"

grep -oP '(?<=, ")[a-z-]+' "$TESTS/../src/base/warnings.def" | while read -r name; do
  grep -qF "\`$name\`" "$TESTS/../docs/troubleshooting.md" || fail "$name is not in docs/troubleshooting.md"
done
