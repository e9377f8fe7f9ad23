# What the tests of debug information share.

# debug_closure FLAG...: a program and two libraries, with something of each kind for a debugger to find.
debug_closure() {
  cat >point.h <<'C'
#define SCALE 2
struct point { int x, y; };
struct shared_by_all { long first, second, third, fourth, fifth, sixth; struct point corners[4]; };
static inline __attribute__((always_inline)) int square(int n) { return n * n; }
int far(struct point* p, int scale);
C
  cat >base.c <<'C'
#include <stdlib.h>
#include "point.h"
static struct point origin = {3, 4};
struct shared_by_all in_base;
__thread int padding = 10, depth = 11;
static inline __attribute__((always_inline)) void finish(int sum) {
  if (getenv("CRASH") && sum != 0) abort();
}
__attribute__((noinline)) int far(struct point* p, int scale) {
  int sum = square(p->x - origin.x) + square(p->y - origin.y);
  finish(sum);
  origin.x += depth++ > 99;
  return sum * scale + padding;
}
C
  cat >top.c <<'C'
#include "point.h"
struct shared_by_all in_top;
__thread long calls = 22;
int top(int n) {
  struct point p = {n, n + 1};
  int i;  // llvm-dwarfdump 14 --verify loops for ever on a call within a lexical block
  for (i = 0; i < n; ++i) {
    if (__builtin_expect(calls < -i, 0)) __builtin_abort();
  }
  return far(&p, SCALE) + (int)++calls;
}
C
  cat >main.c <<'C'
#include <stdio.h>
#include "point.h"
struct shared_by_all in_main;
__thread int in_program = 33;
int top(int);
int main(int argc, char** argv) {
  printf("top: %d\n", top(argc + 5) + in_program);
}
C
  for name in base top main; do "${CC[@]}" -c -fPIC "$@" $name.c; done
  "${CC[@]}" -shared "$@" base.o -o in/libbase.so
  "${CC[@]}" -shared "$@" top.o -o in/libtop.so -Lin -lbase -Wl,-rpath,'$ORIGIN'
  "${CC[@]}" "$@" main.o -o in/main -Lin -ltop -Wl,-rpath,'$ORIGIN' -Wl,-rpath-link,in
}

PLAIN_QUESTIONS=(-ex bt -ex 'print *p' -ex 'print sum' -ex 'print origin' -ex 'print in_top'
  -ex 'frame function top' -ex 'print p' -ex 'print n' -ex 'print SCALE')
QUESTIONS=(-ex 'print depth' -ex 'print calls' -ex 'print in_program' "${PLAIN_QUESTIONS[@]}")
answers() { grep -E '^(#[0-9]|\$[0-9])' | sed -E 's/0x[0-9a-f]+/ADDRESS/g'; }
# in_gdb PROGRAM: what gdb shows at a line of an inlined function in the deepest library.
in_gdb() { gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break base.c:7' -ex run "${QUESTIONS[@]}" "$1" 2>&1 | answers || true; }

# same_in_gdb FLAG...: as a program and as a library, with the originals out of reach.
same_in_gdb() {
  in_gdb in/main >want
  grep -q 'x = 6, y = 7' want || fail "gdb does not work on the inputs"
  for root in main libtop.so; do
    cp in/main out/
    merge in/$root -o out/$root --fatal-warnings "$@"
    mv in away
    in_gdb out/main | diff want - || fail "gdb shows something else in $root"
    mv away in
  done
}

# same_lines MERGED COUNT ORIGINAL...: at so many addresses of each, sampled from its code.
same_lines() { python3 "$TESTS/debug/same_lines.py" "$SOLD" "$@"; }

# How many kinds of fault llvm-dwarfdump finds in these files.
dwarf_faults() {
  local file
  for file; do
    timeout 20 llvm-dwarfdump --verify "$file" 2>&1 || (($? == 1)) || fail "llvm-dwarfdump does not finish on $file"
  done >verified
  grep -c '^error:' verified || true
}
