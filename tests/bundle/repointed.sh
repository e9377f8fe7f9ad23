# A root that gains no member is edited, and not merged. It stays small, and tools can still rewrite it.
need patchelf
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
echo 'STATE_1 { global: *; };' >state.map
library deep <<<'int deep(void) { return 1; }'
library state -ldeep -Wl,--version-script=state.map <<<'static int n; int deep(void); int next(void) { return n += deep(); }'
module='int next(void), deep(void); int run(void) { return next() + deep(); }'
root a.so -lstate -ldeep <<<"$module"
root lib/libnamed.so.1 -lstate -ldeep -Wl,-soname,libnamed.so.1 <<<"$module"
modules=(a.so lib/libnamed.so.1)
if [[ $TARGET == "$HOST" && -z ${LOADER:-} ]]; then
  for linker in gold lld mold; do
    need ld.$linker
    root $linker.so -lstate -ldeep -fuse-ld=$linker <<<"$module"
    modules+=("$linker.so")
  done
fi
runner -lstate
says 'a.so, repointed to its libraries' sold --bundle tree --dry-run
bundle
check_bundle
for file in bin/main "${modules[@]}"; do
  never_says .note.sold readelf -SW "out/tree/$file"
  expect "$(build_id "tree/$file")" "$(build_id "out/tree/$file")"
done
(($(stat -c %s out/tree/a.so) < $(stat -c %s tree/a.so) + 1024))
same_in out/tree "${modules[@]}"
printed 'run: 3'

for tool in "$TARGET-linux-gnu-strip" llvm-strip 'patchelf --add-rpath /a/folder/that/is/not/there'; do
  rm -rf edited; cp -r out/tree edited
  for file in bin/main "${modules[@]}"; do $tool "edited/$file"; done
  same_in edited "${modules[@]}"
done
merge --bundle out/tree -o out/again
merge out/tree/bin/main -o out/merged

# A note of the file's own may hold a distance to its code, so it cannot move. Then the file is merged.
root noted.so -lstate -ldeep <<<"$module"' __asm__(".section .note.own,\"a\",%note\n.balign 4\n.long 4, 0, 1\n.asciz \"own\"\n.text");'
bundle
is_musl || says .note.sold readelf -SW out/tree/noted.so

# damaged MESSAGE OFFSET
damaged() {
  bundle
  python3 - out/tree/a.so "$2" <<'PYTHON'
import sys
with open(sys.argv[1], "r+b") as file:
    file.seek(int(sys.argv[2]))
    byte = file.read(1)[0]
    file.seek(-1, 1)
    file.write(bytes([byte ^ 1]))
PYTHON
  says "$1" not check_bundle
}
offset_of() { echo $((0x$(readelf -SW out/tree/a.so | sed -n "s/.* $1  *[A-Z]*  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p"))); }
damaged 'the byte at file offset .* is wrong' "$(offset_of .text)"
damaged 'its program headers have changed' $((64 + 24))
init=$(readelf -d out/tree/a.so | awk '/^ 0x/ { if (/\(INIT\)/) print n; ++n }')
damaged 'its dynamic section has changed' $(($(offset_of .dynamic) + 16 * init + 8))
damaged 'its strings have changed' "$(grep -aob __cxa_finalize out/tree/a.so | tail -n 1 | cut -d: -f1)"
