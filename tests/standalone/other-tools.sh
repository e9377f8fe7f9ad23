# strip, gdb, and sold's own commands.
need gdb llvm-strip eu-strip python3
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
library base -g <<'C'
#include <stdlib.h>
int base(void) { return getenv("CRASH") ? abort(), 0 : 42; }
C
top_calls_base
caller
standalone --report report.json --sbom sbom.json --depfile deps --max-glibc 2.17
cp out/main whole
for strip in strip llvm-strip eu-strip; do
  cp whole out/main
  $strip out/main
  same_jailed
  sold --check-only in/main -o out/main
done

cp whole out/main
libc=$(realpath "$("${CC[@]}" -print-file-name=libc.so.6)")
says 'libc.so.6 \(1 patch\)' sold --list out/main --report listed.json
says 'would merge 2 libraries, carry [0-9]{3} files, keep 0' sold in/main --standalone --dry-run
grep -q gconv/EUC-JP.so deps
python3 - "$libc" <<'PYTHON'
import hashlib, json, sys
carried = []
for report in (json.load(open(name)) for name in ("report.json", "listed.json")):
    assert report["requires"] == {}
    carried.append({(one["name"], one["size"]) for one in report["libraries"] if one["status"] == "carried"})
assert carried[0] == carried[1]
components = {one["name"]: one for one in json.load(open("sbom.json"))["components"]}
assert {name for name, _ in carried[0]} < set(components)
assert components["libc.so.6"]["hashes"][0]["content"] == hashlib.sha256(open(sys.argv[1], "rb").read()).hexdigest()
PYTHON

sold --extract out/main -o files
cmp files/libc.so.6 "$libc"
test -s files/gconv/EUC-JP.so -a -s files/locale/C.utf8/LC_CTYPE
not sold --extract out/main -o files 2>said
grep -q 'is not empty' said
# As docs/standalone.md has it.
CRASH=1 gdb -nx -batch -ex 'set sysroot files' -ex 'set solib-search-path files' -ex run -ex sharedlibrary -ex 'info sharedlibrary' -ex bt out/main >log 2>&1
grep -qE ' Yes .*files/libc.so.6' log || { cat log; fail "gdb does not know the carried libc"; }
grep -qE '^#.*abort ' log
grep -qE '^#.* base \(\) at <stdin>:2' log

# As an input, it is the program within.
merge out/main -o again --standalone --gconv none --fatal-warnings
./again | diff want -
(($(stat -c %s again) < $(stat -c %s out/main) / 2))
warns 'is standalone, and the output will not be' out/main -o again
./again | diff want -

# The same inputs give the same bytes, and other outputs have nothing of this.
standalone --threads 1
cmp whole out/main
as_program
not grep -q 'sold stub' out/main
refuses 'carries no files' --extract out/main
