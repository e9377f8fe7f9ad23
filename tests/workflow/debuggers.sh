# Backtraces go through members without frame pointers, and name private functions.
need gdb valgrind
many_libraries
library base -O2 -fomit-frame-pointer -fno-optimize-sibling-calls <<'C'
#include <stdlib.h>
static __attribute__((noinline)) int inner(void) {
  void* volatile lost = malloc(9);
  lost = 0;
  abort();
}
int base(void) { return inner() + 1; }
C
library middle -O2 -s -lbase <<'C'
int base(void);
int middle(void) { return base() + 1; }
C
library top -O2 -lmiddle "${PADDING[@]}" <<'C'
int middle(void);
int top(void) { return middle() + 1; }
C
caller
traces() {
  gdb -nx -batch -ex run -ex bt out/main 2>&1 | sed -nE 's/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ .]+).*/\2/p' | xargs >trace
  grep -q 'inner base middle top main$' trace || fail "gdb: $(cat trace)"
  { valgrind out/main 2>&1 || true; } | sed -nE 's/.* (at|by) 0x[0-9A-F]+: ([^ .]+).*/\2/p' | xargs >trace
  grep -q 'inner base middle top main' trace || fail "valgrind: $(cat trace)"
}
merge in/main -o out/main --export=root; traces
merge in/libtop.so -o out/libtop.so --export=root; cp in/main out/; traces
merge in/main -o out/main --strip
never_says 'symtab|debug_frame' readelf -SW out/main
