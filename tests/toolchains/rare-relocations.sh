# The narrow and size relocations of x86-64, which only hand-written code has, and text relocations.
only_on x86_64
library kept <<<'char far[24];'
library base <<<'char near[40] = "near";'
library top -fuse-ld=bfd -lbase -lkept <<'C'
__asm__(".data\nnumbers: .long near@SIZE, far@SIZE\n.quad near@SIZE + 1, far@SIZE\ndistance: .long near - .\n.text");
extern const struct { int near, far; long near64, far64; } numbers __attribute__((visibility("hidden")));
int top(void) { return numbers.near + numbers.far + numbers.near64 + numbers.far64; }
C
says R_X86_64_SIZE32 readelf -rW in/libtop.so
caller
cp in/libkept.so out/
both_ways -e libkept
as_library top -e libkept --export=root

library base -Wl,-z,notext <<<'int base; __asm__(".text\n.quad base");'
refuses 'libbase.so: has a text relocation' in/main
