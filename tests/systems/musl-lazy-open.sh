# Under musl, dlopen with RTLD_LAZY puts off what nothing defines, unless the file forbids that.
under musl
library base -Wl,-z,lazy <<'C'
int absent(void);
int base(int call_it) { return call_it ? absent() : 5; }
C
library top -lbase -Wl,-z,lazy <<'C'
int base(int);
int top(void) { return base(0); }
C
program <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int (*top)(void) = dlsym(dlopen("libtop.so", RTLD_LAZY), "top");
  printf("top: %d\n", top());
}
C
as_library top
