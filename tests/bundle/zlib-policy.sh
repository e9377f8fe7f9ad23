# A wheel carries libz if it uses any of the symbols that auditwheel's policy forbids.
only_on x86_64
policy=${SOLD_LOADERS:-$TESTS/../build-loaders}/auditwheel/manylinux-policy.json
[[ -e $policy ]] || skip "auditwheel has not been fetched; run scripts/fetch-loaders"
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
mapfile -t symbols < <(python3 - "$policy" <<'PYTHON'
import json, sys
policy, = (one for one in json.load(open(sys.argv[1])) if one["name"] == "manylinux_2_28")
print(*policy["blacklist"]["libz.so.1"], sep="\n")
PYTHON
)
((${#symbols[@]} > 30))
printf 'int %s;\n' crc32 "${symbols[@]}" | compile c in/libz.so.1 -shared -fPIC -Wl,-soname,libz.so.1
for symbol in crc32 "${symbols[@]}"; do
  root a.so in/libz.so.1 <<<"extern int $symbol; int run(void) { return $symbol; }"
  pack
  [[ $symbol == crc32 ]] && kept=3 || kept=2
  says "keep $kept," sold --bundle "$WHEEL" --dry-run --plat manylinux_2_28_x86_64
done
