# It is a library although it has an interpreter and no soname, as pam_cap.so does.
library base <<<'int base(void) { return 5; }'
compile c in/libtop.so -shared -fPIC -lbase <<'C'
__attribute__((section(".interp"))) const char loader[] = "/lib/ld.so";
int base(void);
int top(void) { return base(); }
C
program -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int (*top)(void) = dlsym(dlopen("libtop.so", RTLD_NOW), "top");
  printf("top: %d\n", top());
}
C
as_library top
