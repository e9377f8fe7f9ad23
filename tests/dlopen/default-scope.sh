# RTLD_DEFAULT: a symbolic library looks in itself first, and a private definition beats a later kept one.
library kept <<<'const char* rival(void) { return "libkept"; }'
library base -Wl,-Bsymbolic -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
const char* who(void) { return "libbase"; }
const char* rival(void) { return "libbase"; }
void base(void) {
  const char* (*found)(void) = dlsym(RTLD_DEFAULT, "who");
  printf("who, for libbase: %s\n", found());
}
C
library top -lbase -lkept -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
void base(void);
const char* who(void) { return "libtop"; }
int top(void) {
  base();
  const char* (*found)(void) = dlsym(RTLD_DEFAULT, "rival");
  printf("rival, for libtop: %s\n", found());
  return 0;
}
C
caller
cp in/libkept.so out/
both_ways -e libkept --export=root
printed 'rival, for libtop: libbase'
# musl ignores DT_SYMBOLIC.
printed "who, for libbase: $(is_musl && echo libtop || echo libbase)"
