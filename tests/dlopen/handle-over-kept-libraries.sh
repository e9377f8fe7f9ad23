# dlsym on a member's handle goes breadth first through kept libraries too.
library deep <<<'const char* who(void) { return "libdeep"; }'
library first -ldeep <<<'int first;'
library second <<<'const char* who(void) { return "libsecond"; }'
library base -lfirst -lsecond <<<'int base;'
library top -lbase -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int top(void) {
  const char* (*who)(void) = dlsym(dlopen("libbase.so", RTLD_LAZY), "who");
  printf("who: %s\n", who());
  return 0;
}
C
caller
cp in/lib{deep,first,second}.so out/
both_ways -e libfirst -e libsecond
printed 'who: libsecond'
