# A member keeps a large alignment, and that takes no room in the file.
library base -Wl,-z,max-page-size=0x200000 <<<'char aligned[8] __attribute__((aligned(1 << 20))); long base(void) { char* volatile at = aligned; return (long)at % (1 << 20); }'
library top -lbase <<<'long base(void); struct __attribute__((packed)) { char c; long (*f)(void); } odd = {1, base}; int top(void) { return odd.f() + 1; }'
caller
as_library top
(($(stat -c %s out/libtop.so) < $(cat in/lib*.so | wc -c) + 500000))
[[ $TARGET == "$HOST" ]] || skip "qemu does not align programs"
as_program
