# The narrow and size relocations of x86-64, which only hand-written code has, and text relocations.
only_on x86_64
library kept <<<'char far[24];'
library base <<<'char near[40] = "near";'
library top -fuse-ld=bfd -lbase -lkept <<'C'
__asm__(".data\nnumbers: .long near@SIZE, far@SIZE\n.quad near@SIZE + 1, far@SIZE\ndistance: .long near - .\n.text");
#include <stdio.h>
extern const struct {
  int near32, far32;
  long near64, far64;
} numbers __attribute__((visibility("hidden")));
int top(void) {
  printf("32-bit sizes: near %d, far %d\n", numbers.near32, numbers.far32);
  printf("64-bit sizes: near %ld, far %ld\n", numbers.near64, numbers.far64);
  return 0;
}
C
says R_X86_64_SIZE32 readelf -rW in/libtop.so
caller
cp in/libkept.so out/
both_ways -e libkept
as_library top -e libkept --export=root

library base -Wl,-z,notext <<'C'
int base;
__asm__(".text\n.quad base");
C
refuses 'libbase.so: has a text relocation' in/main
