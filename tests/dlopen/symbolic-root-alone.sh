# dlsym's default scope begins with a DT_SYMBOLIC library, even if it has nothing merged into it.
library first <<<'int which(void) { return 1; }'
library top -Wl,-Bsymbolic -D_GNU_SOURCE -ldl <<'C'
#include <dlfcn.h>
int which(void) { return 2; }
int top(void) {
  int (*volatile found)(void) = dlsym(RTLD_DEFAULT, "which");
  return found();
}
C
program -lfirst -ltop <<<"$CALLER"
cp in/libfirst.so out/
as_library top
is_musl || printed 'top: 2'
as_program
