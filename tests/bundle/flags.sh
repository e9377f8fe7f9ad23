# The flags of a merge apply to a whole bundle.
need gdb
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
counting_tree -g

sold --bundle tree --dry-run >groups
grep -A1 -x mods/more/b.so groups | grep -q 'librare.so => '
grep -A1 -E '^sold.libs/libstate-[0-9a-f]{8}.so$' groups | grep -q 'libstate.so => '
bundle --report report.json --sbom sbom.json --depfile rules.d
diff <(grep '^sold.libs' groups) <(cd out/tree; printf '%s\n' sold.libs/*)
python3 - <<'PYTHON'
import json
report = json.load(open("report.json"))
assert report["output"]["verified"]
files = {library["name"]: library.get("file") for library in report["libraries"]}
assert files["librare.so"] == files["b.so"] == "mods/more/b.so" and files["libc.so.6"] is None
assert len(json.load(open("sbom.json"))["components"]) == 6
PYTHON
grep -q in/libstate.so rules.d
check_bundle --report report.csv
grep -q '^librare.so,.*,mods/more/b.so$' report.csv
cp -r out/tree first
bundle --threads 1
diff -r first out/tree

bundle -e libstate
expect '' "$(libraries_in out/tree)"
check_bundle
says 'newer glibc' not bundle --max-glibc 2.2
says 'idle-flag' not bundle -e libabsent --fatal-warnings
bundle -e libabsent --fatal-warnings --no-warn idle-flag

bundle --debug-file out/symbols
never_says debug_info readelf -SW out/tree/mods/a.so out/tree/sold.libs/*
says 'in next .* at .*<stdin>' gdb -nx -batch -iex 'set debug-file-directory out/symbols' \
  -ex 'set breakpoint pending on' -ex 'break deep' -ex run -ex bt --args out/tree/bin/main out/tree/mods/a.so

library plug -lstate <<<'int next(void); int run(void) { return next() + 100; }'
bundle --add-plugin in/libplug.so
check_bundle --add-plugin in/libplug.so
mv in away
run out/tree/bin/main out/tree/mods/a.so libplug.so >got
mv away in
printed 'run: 1' 'run: 102'

root mods/loose.so <<<'int absent(void); int run(void) { return absent(); }'
says 'undefined symbol: absent' not bundle --no-undefined
bundle --no-undefined --allow-undefined 'abs*'

rm -r tree
gpu_library top fatbin=sm_80,sm_90
root main -ltop <<<'int main(void) {}'
root other -ltop <<<'int main(void) {}'
bundle --gpu-arch sm_90 --require-gpu-arch sm_90
cp -r out/tree/* out/
wrappers_lead_to 'top: sm_90'
says 'lacks the GPU code' not check_bundle --require-gpu-arch sm_80
