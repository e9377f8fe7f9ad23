# The root's notes survive whichever linker laid them out, and a header that cannot is warned of.
only_on x86_64
simple_closure
for linker in bfd gold lld mold; do
  need ld.$linker
  program -fuse-ld=$linker -fcf-protection -ltop <<'C'
#include <stdio.h>
__attribute__((section(".note.vendor"), aligned(4), used)) static const struct {
  int owner_size, size, type;
  char owner[8], contents[4];
} note = {7, 4, 1, "vendor", "abc"};
int main(void) { puts("ran"); }
C
  as_program --fatal-warnings
  says 'vendor .*0x00000004' readelf -nW out/main
  says 'NT_GNU_ABI_TAG' readelf -nW out/main
done

"${CC[@]}" -Wa,--gsframe -c -x c /dev/null -o empty.o 2>/dev/null || skip "the assembler has no SFrame"
library base -Wa,--gsframe <<<'int base(void) { return 1; }'
warns 'the output lacks PT_GNU_SFRAME of libbase.so' in/main -o out/main
