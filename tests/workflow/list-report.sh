# --list writes a report from the merged file alone, with the members of a merged input too.
simple_closure
merge in/libtop.so -o in/libtop.so
merge in/main -o out/main --sbom sbom.json --report merged.json
rm -r in
says 'libbase.so \(within libtop.so\)' sold --list out/main --report listed.json
sold --list out/main --report listed.csv >/dev/null
grep -q '^libbase.so,.*,merged,within libtop.so,' listed.csv
python3 - <<'PYTHON'
import json
merged, listed = (json.load(open(name + ".json")) for name in ("merged", "listed"))
assert listed["requires"] == merged["requires"] and listed["output"]["size"] == merged["output"]["size"]
def summary(libraries):
    return {(one["name"], one["status"], one.get("address_begin")) for one in libraries if "within" not in one}
assert summary(listed["libraries"]) == summary(merged["libraries"])
assert [one["name"] for one in listed["libraries"] if "within" in one] == ["libtop.so", "libbase.so"]
assert merged["libraries"][1]["holds"] == ["libtop.so", "libbase.so"]
assert json.load(open("sbom.json"))["components"][1]["components"][1]["name"] == "libbase.so"
PYTHON
ln out/main same.json
not sold --list out/main --report same.json
