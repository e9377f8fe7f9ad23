# Boehm's collector finds a member's roots in a packed program.
[[ -e /usr/include/gc.h ]] || skip "libgc-dev is not installed"
many_libraries
library top -lgc "${PADDING[@]}" <<'C'
#include <gc.h>
static int* live[1000];
int top(void) {
  int sum = 0;
  GC_init();
  for (int i = 0; i < 1000; ++i) *(live[i] = GC_malloc(sizeof(int))) = 1;
  GC_gcollect();
  for (int i = 0; i < 100000; ++i) GC_malloc(sizeof(int));
  for (int i = 0; i < 1000; ++i) sum += *live[i];
  return sum;
}
C
caller
as_program
printed 'top: 1000'
