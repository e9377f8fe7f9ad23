# Breadth-first order decides, weak equals strong, and libc takes part.
library deep -fno-builtin <<'C'
const char* who(void) { return "libdeep"; }
const char* deep_asks(void) { return who(); }
int atoi(const char* text) { return -1; }
C
library left -ldeep <<<'int left;'
library right <<<'__attribute__((weak)) const char* who(void) { return "libright"; }'
library top -lleft -lright -fno-builtin <<'C'
#include <stdio.h>
const char *who(void), *deep_asks(void);
int atoi(const char*);
int top(void) {
  printf("libtop gets: %s\n", who());
  printf("libdeep gets: %s\n", deep_asks());
  return atoi("7");
}
C
caller
both_ways
printed 'libtop gets: libright' 'libdeep gets: libright' 'top: 7'
