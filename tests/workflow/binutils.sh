# Linkers, readers and editors take a merged file as they take any other.
need llvm-strip patchelf eu-elflint ld.lld ld.mold
many_libraries
library base <<'C'
__attribute__((section(".custom"))) const char custom[] = "custom";
__thread int count = 1;
int base(void) { return count + *custom; }
C
library top -lbase "${PADDING[@]}" <<'C'
int base(void), pad(void);
int top(void) { return base() + pad(); }
C
for mode in -pie -no-pie; do
  caller $mode
  for edit in strip llvm-strip objcopy 'patchelf --set-rpath $ORIGIN:/a/much/longer/run/path'; do
    merge in/main -o out/main; $edit out/main; same
    merge in/libtop.so -o out/libtop.so; $edit out/libtop.so; cp in/main out/; same
  done
done
merge in/libtop.so -o out/libtop.so
mv in away
for linker in bfd gold lld mold; do
  compile c out/client -fuse-ld=$linker -Lout -ltop <<<"$CALLER"
  out/client | diff want -
done
mv away in
merge in/main -o out/main
for file in out/main out/libtop.so; do
  for reader in readelf llvm-readelf; do expect '' "$($reader -aW $file 2>&1 >/dev/null)"; done
  says custom readelf -p .custom $file
done
expect '' "$(eu-elflint --gnu-ld out/libtop.so | grep -v "owner name 'sold'")"
