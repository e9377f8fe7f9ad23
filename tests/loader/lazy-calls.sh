# A call that nothing defines still loads, and binds to what is opened later.
glibc_only lazy binding at start-up
library late <<<'int late(void) { return 3; }'
library base -Wl,-z,lazy -fplt <<'C'
int absent(void), late(void);
int base(int defined) { return defined ? late() : absent(); }
C
library top -lbase -ldl <<'C'
#include <dlfcn.h>
int base(int);
int top(void) {
  dlopen("liblate.so", RTLD_LAZY | RTLD_GLOBAL);
  return base(1);
}
C
caller -Wl,--allow-shlib-undefined
cp in/liblate.so out/
both_ways -e liblate.so
many_libraries
caller -Wl,--allow-shlib-undefined "${PADDING[@]}"
as_program -e liblate.so
