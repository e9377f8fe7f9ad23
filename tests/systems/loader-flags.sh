# DF_1_NODEFLIB stays with the file that had it, and DF_1_NOOPEN with whatever loads that file.
library base -lm <<'C'
#include <math.h>
int base(void) {
  volatile double angle = 0;
  return cos(angle);
}
C
top_calls_base -Wl,-z,nodefaultlib
caller
as_library top
never_says NODEFLIB readelf -d out/libtop.so

library base <<<'int base(void) { return 1; }'
as_library top
says NODEFLIB readelf -d out/libtop.so

library base -ldl -Wl,-z,nodefaultlib,-z,nodlopen <<'C'
#include <dlfcn.h>
void* base(const char* name) { return dlopen(name, RTLD_NOW); }
C
library top -lbase </dev/null
warns 'the output lacks DF_1_NODEFLIB of libbase.so' in/libtop.so -o out/libtop.so
says NOOPEN readelf -d out/libtop.so
