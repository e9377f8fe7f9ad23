# --sbom names each member's package where a note, dpkg or conda says, and leaves out what none does.
mkdir -p root/{usr/lib,etc,var/lib/dpkg/info,usr/share/doc/libdeb1,opt/env/{lib,conda-meta}}
ln -s usr/lib root/lib
for name in deb conda plain; do library $name -nostdlib <<<"int $name;"; done
library noted -nostdlib -Xlinker '--package-metadata={"type":"rpm","os":"fedora","name":"noted","version":"1.0-2"}' </dev/null
library top -nostdlib -ldeb -lconda -lnoted -lplain </dev/null
mv in/libdeb.so root/usr/lib/
mv in/libconda.so root/opt/env/lib/

echo 'ID="debian"' >root/etc/os-release
echo /lib/libdeb.so >root/var/lib/dpkg/info/libdeb1:amd64.list
echo /usr/lib/libplain.so >root/var/lib/dpkg/info/other.list
printf 'Package: %s\nStatus: install ok installed\nArchitecture: amd64\nVersion: 1:2.0+dfsg\n\n' other libdeb1 \
  >root/var/lib/dpkg/status
printf 'Format: 1.0\n\nFiles: debian/*\nLicense: GPL-2\n\nFiles: *\nLicense: Zlib\n text\n' >root/usr/share/doc/libdeb1/copyright
echo '{"name": "pack", "version": "3", "build": "h0", "license": "MIT", "files": ["lib/libconda.so"]}' \
  >root/opt/env/conda-meta/pack.json
echo '[not JSON' >root/opt/env/conda-meta/broken.json

search=(in/libtop.so -o out/libtop.so --sysroot root -L root/usr/lib -L root/opt/env/lib)
merge "${search[@]}" --sbom sbom.json
python3 - <<'PYTHON'
import hashlib, json
bom = json.load(open("sbom.json"))
assert bom["bomFormat"] == "CycloneDX"
by_name = {one["name"]: one for one in bom["components"]}
def facts(name):
    one = by_name[name]
    return one.get("purl"), one.get("version"), [entry["license"]["name"] for entry in one.get("licenses", [])]
assert facts("libdeb.so") == ("pkg:deb/debian/libdeb1@1:2.0%2Bdfsg?arch=amd64", "1:2.0+dfsg", ["Zlib"])
assert facts("libconda.so") == ("pkg:conda/pack@3?build=h0", "3", ["MIT"])
assert facts("libnoted.so") == ("pkg:rpm/fedora/noted@1.0-2", "1.0-2", [])
assert facts("libplain.so") == (None, None, [])
assert by_name["libplain.so"]["hashes"][0]["content"] == hashlib.sha256(open("in/libplain.so", "rb").read()).hexdigest()
PYTHON
grep -q "$(readelf -n in/libplain.so | awk '/Build ID/ {print $3}')" sbom.json
sold --check-only "${search[@]}" --sbom again.json
cmp sbom.json again.json
refuses 'would be lost' "${search[@]}" --sbom in/libplain.so
