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

# dlsym on the root's handle found another member's definition before libc's, and now cannot.
library own -fno-builtin <<<'int getpagesize(void) { return 1; }'
library top -lown <<<'int top;'
program -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int (*function)(void) = dlsym(dlopen("libtop.so", RTLD_NOW), "getpagesize");
  printf("libown answers: %d\n", function() == 1);
}
C
says "note: libown.so and the C library define the same symbols" merge in/libtop.so -o out/libtop.so
cp in/libown.so out/
as_library top -e libown.so
printed 'libown answers: 1'
never_says 'define the same symbols' merge in/libtop.so -o out/libtop.so --export=root
