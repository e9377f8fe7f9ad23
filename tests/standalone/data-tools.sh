# sold's other commands and outputs cover carried files. So does the note on what is missing.
only_on x86_64
need python3
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
simple_closure
mkdir -p data/sub
echo one >data/one
echo two >'data/sub/t wo'
ln -s one data/link
library plug <<<'int plug;'
mv in/libplug.so data/
flags=(--gconv none --add-file /opt/app=data --add-fallback /etc/one=data/one)
standalone "${flags[@]}" --report report.json --sbom sbom.json --depfile deps
cp out/main first
says ' /opt/app/link -> one$' sold --list out/main --report listed.json
grep -q ' /etc/one (fallback)$' said
grep -q ' /opt/app/libplug.so (merged)$' said
for input in data/sub 'data/sub/t\ wo' data/libplug.so; do grep -qF "$input" deps; done
python3 - <<'PYTHON'
import hashlib, json
for name in "report.json", "listed.json":
    carried = {one["name"]: one["size"] for one in json.load(open(name))["libraries"] if one["status"] == "carried"}
    assert carried["/opt/app/sub/t wo"] == carried["/etc/one"] == 4
components = {one["name"]: one for one in json.load(open("sbom.json"))["components"]}
assert components["/opt/app/one"]["hashes"][0]["content"] == hashlib.sha256(b"one\n").hexdigest()
PYTHON
sold --extract out/main -o files
diff -r --no-dereference -x libplug.so data "$(dirname "$(find files -name link)")"
standalone "${flags[@]}" --threads 1
cmp first out/main

check() { sold --check-only in/main -o out/main "${flags[@]:2}"; }
# changed PATH: the check fails, and names it.
changed() { not check 2>said; grep -q "$1 has changed since the merge" said || { cat said; fail "$1 is not named"; }; }
touch data/one; check
says 'carries /opt/app from another place' not sold --check-only in/main -o out/main
echo uno >data/one; changed data/one; echo one >data/one
touch data/sub/new; changed data/sub/new; rm data/sub/new
mv data/link link; changed /opt/app/link; mv link data/
check
warns 'carries data, and the output will not' out/main -o again --standalone

# Where it would not see its files, it does not start.
says 'under another loader it lacks its files' not "$(readelf -l in/main | sed -n 's/.*interpreter: \(.*\)]/\1/p')" out/main

says 'unset LD_AUDIT' not env LD_AUDIT=libaudit.so out/main
caller -Wl,--audit=libaudit.so
refuses 'names an audit library' in/main --standalone "${flags[@]}"

# The note's flags can be used as they stand, and name nothing private and no other package's programs.
mkdir -p system/{bin,lib,etc/main,usr/share/main-1.0,usr/lib/{keys/private,keys/certs,other}}
for name in libc.so.6 ld-linux-x86-64.so.2; do cp "$("${CC[@]}" -print-file-name=$name)" system/lib/; done
ln -s lib system/lib64
touch system/{etc/main/settings,usr/lib/keys/private/key,usr/lib/keys/certs/one,usr/share/table.bin}
echo found >system/usr/share/main-1.0/words
chmod 700 system/usr/lib/keys/private
cp in/main system/usr/lib/other/tool
program <<'C'
#include <stdio.h>
int main(int argc, char** argv) {
  char text[32];
  puts(argc > 2 ? "/usr/lib/keys:/usr/lib/other:/usr/share/table" : fgets(text, sizeof text, fopen(argv[1], "r")));
}
C
mv in/main system/bin/main-1.0
ln -s main-1.0 system/bin/main
within=(system/bin/main -o out/main --sysroot system --standalone)
merge "${within[@]}" 2>said
read -ra hint < <(sed -n 's/.*to carry that data, add //p' said)
expect '--add-file /usr/share/main-1.0 --add-fallback /etc/main --add-file /usr/lib/keys/certs --add-file /usr/share/table.bin' "${hint[*]}"
never_says 'to carry that data|/usr/lib/keys' merge "${within[@]}" "${hint[@]}"
jailed /main /usr/share/main-1.0/words >got
printed found
sold --check-only system/bin/main -o out/main --sysroot system
