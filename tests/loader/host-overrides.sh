# A host overrides what a library exports, unless the flags say otherwise.
library base <<'C'
const char* hook(void) { return "libbase"; }
const char* base(void) { return hook(); }
C
library top -lbase <<'C'
const char* base(void);
const char* top(void) { return base(); }
C
program -ltop -rdynamic <<'C'
#include <stdio.h>
const char* top(void);
const char* hook(void) { return "host"; }
int main(void) { printf("hook: %s\n", top()); }
C
both_ways
printed 'hook: host'
for flag in --bind-functions --export=root; do
  merge in/libtop.so -o out/libtop.so $flag
  expect 'hook: libbase' "$(run out/main)"
done
