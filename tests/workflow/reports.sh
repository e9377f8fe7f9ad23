library base <<<'int base(void) { return 1; }'
compile c 'in/odd.so' -shared -fPIC -Wl,-soname,$'=odd"\e[1m.so' <<<'int odd;'
ln -s odd.so $'in/=odd"\e[1m.so'
libraryxx top -lbase -l:odd.so <<'C++'
extern "C" int base();
namespace n {
int twice(int x) { return x * base(); }
}
extern "C" int top() { return n::twice(2); }
C++

sold in/libtop.so -o out/libtop.so --dry-run >tree
expect '' "$(ls out)"
grep -qE 'libbase.so => in/libbase.so \([0-9.]+ kB\) merged: needed by libtop.so' tree
grep -q 'libc.so.6 => .* kept: part of the C library' tree
tail -n 1 tree | grep -q '^needs glibc 2\.'
not grep -q $'\e' tree

merge in/libtop.so -o out/libtop.so --report report.json --depfile rule.d
merge in/libtop.so -o out/libtop.so --report report.csv
python3 - "$(readelf -n in/libbase.so | awk '/Build ID/ { print $NF }')" <<'PY'
import csv, json, sys
report = json.load(open("report.json"))
base, odd = report["libraries"][1:3]
assert report["version"] == 1 and report["output"]["verified"]
assert (base["name"], base["status"], base["build_id"]) == ("libbase.so", "merged", sys.argv[1])
assert 0 < base["address_begin"] < base["address_end"] and base["symbols"] and base["relocations"]
assert odd["name"] == '=odd"\x1b[1m.so'
rows = list(csv.DictReader(open("report.csv")))
assert rows[2]["name"] == "'=odd\"\\x1b[1m.so" and int(rows[1]["address_begin"], 16) == base["address_begin"]
PY
grep -q "^$PWD/out/libtop.so:" rule.d; grep -q "$PWD/in/libbase.so" rule.d
refuses 'must end in .json or .csv' in/libtop.so --report report.txt

for name in n::twice 'n::twice(int)' _ZN1n5twiceEi; do says 'libtop.so at 0x.*exported' sold in/libtop.so --explain "$name"; done
says 'libtop.so -> libbase.so' sold in/libtop.so --explain base
grep -q 'rule: first in breadth-first order' said
refuses 'defines or refers to nobody' in/libtop.so --explain nobody

says ' libbase.so$' sold --list out/libtop.so
address() { printf '0x%x' $((0x$(nm -D "$1" | awk '$3 == "base" { print $1 }') + 2)); }
expect "libbase.so $(address in/libbase.so) base+0x2" "$(sold --locate "$(address out/libtop.so)" out/libtop.so)"
says 'resolve +[0-9.]+ ms' merge in/libtop.so -o out/libtop.so --time
