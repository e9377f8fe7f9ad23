# Larger pages, and a call whose registers the lazy resolver would not preserve.
need aarch64-linux-gnu-gcc qemu-aarch64
CC=(aarch64-linux-gnu-gcc) SEARCH=(-L /usr/aarch64-linux-gnu/lib)
many_libraries
library kept <<<'__attribute__((aarch64_vector_pcs)) int vector(void) { return 3; }'
library top -lkept "${PADDING[@]}" -Wl,-z,lazy <<'C'
__attribute__((aarch64_vector_pcs)) int vector(void);
int pad(void);
int top(void) { return vector() + pad(); }
C
caller
cp in/libkept.so out/
for page in 4096 16384 65536; do
  RUN=(qemu-aarch64 -L /usr/aarch64-linux-gnu -p "$page")
  both_ways -e libkept
done
readelf -rW out/libtop.so | sed '/rela.plt/,$d' | grep -c 'JUMP_SLOT.* vector' >/dev/null
