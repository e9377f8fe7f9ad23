# With -Bsymbolic, a linker fixes the offset that follows the module's number.
for n in 1 2; do
  library part$n -Wl,-Bsymbolic <<C
#include <stdio.h>
__thread int value$n = $n;
void part$n(void) { printf("value$n: %d\n", value$n); }
C
done
library top -lpart1 -lpart2 <<'C'
void part1(void), part2(void);
int top(void) {
  part1();
  part2();
  return 0;
}
C
caller
both_ways
