# Under dlopen, libc comes before the root. That stays so for an export, and is a warning otherwise.
library base -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int getpagesize(void);
void base(void) {
  int (*found)(void) = dlsym(RTLD_DEFAULT, "getpagesize");
  printf("call goes to: %s\n", getpagesize() == 1 ? "libtop" : "libc");
  printf("dlsym finds: %s\n", found() == 1 ? "libtop" : "libc");
}
C
library top -lbase -fno-builtin <<'C'
void base(void);
int getpagesize(void) { return 1; }
void top(void) { base(); }
C
program -ldl <<'C'
#include <dlfcn.h>
int main(void) {
  void (*top)(void) = dlsym(dlopen("libtop.so", RTLD_NOW), "top");
  top();
}
C
as_library top
printed 'call goes to: libc' 'dlsym finds: libc'
warns 'libtop.so and the C library define the same' in/libtop.so -o out/libtop.so --bind-functions
