# A filter's own definitions must not answer in place of its filtee's, whatever the flags say.
library real <<<'const char* who(void) { return "libreal"; }'
library filter -Wl,--filter=libreal.so <<<'const char* who(void) { return "libfilter"; }'
library top -lfilter <<'C'
#include <stdio.h>
const char* who(void);
int top(void) { return printf("who: %s\n", who()) < 0; }
C
caller
cp in/lib{real,filter}.so out/
for flag in --include-so --only-so; do
  warns 'libfilter.so is kept although a flag asks' in/libtop.so -o out/libtop.so $flag libfilter
  as_library top $flag libfilter
  printed 'who: libreal'
done
