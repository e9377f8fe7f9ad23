# Under dlopen, libc comes before the root. That stays so for an export, and is a warning otherwise.
library base -ldl <<<'void* dlsym(void*, const char*); int getpagesize(void); int base(void) { return getpagesize() + ((int (*)(void))dlsym(0, "getpagesize"))(); }'
library top -lbase -fno-builtin <<<'int base(void); int getpagesize(void) { return 1; } int top(void) { return base() > 2; }'
program -ldl <<<'#include <dlfcn.h>
  #include <stdio.h>
  int main(void) { printf("%d\n", ((int (*)(void))dlsym(dlopen("libtop.so", RTLD_NOW), "top"))()); }'
as_library top
expect 1 "$(cat got)"
warns 'libtop.so and the C library define the same' in/libtop.so -o out/libtop.so --bind-functions
