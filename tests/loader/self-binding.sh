# DT_SYMBOLIC and protected visibility bind to self, whoever comes first.
library symbolic -Wl,-Bsymbolic <<'C'
#include <stdio.h>
const char* variable = "libsymbolic";
const char* who(void) { return "libsymbolic"; }
void symbolic(void) { printf("libsymbolic gets: %s and %s\n", who(), variable); }
C
library protected <<'C'
#include <stdio.h>
__attribute__((visibility("protected"), noinline)) const char* who(void) { return "libprotected"; }
const char* (*volatile pointer)(void) = who;
void protected(void) { printf("libprotected gets: %s\n", pointer()); }
C
library top -lsymbolic -lprotected <<'C'
void symbolic(void), protected(void);
const char* variable = "libtop";
const char* who(void) { return "libtop"; }
int top(void) {
  symbolic();
  protected();
  return 0;
}
C
caller
both_ways
printed 'libsymbolic gets: libsymbolic and libsymbolic'
# musl looks a protected function's address up like any other.
is_musl || printed 'libprotected gets: libprotected'
