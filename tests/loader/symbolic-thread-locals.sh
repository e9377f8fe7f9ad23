# With -Bsymbolic, a linker fixes the offset that follows the module's number.
for n in 1 2; do library part$n -Wl,-Bsymbolic <<<"__thread int value$n = $n; int part$n(void) { return value$n; }"; done
library top -lpart1 -lpart2 <<<'int part1(void), part2(void); int top(void) { return part1() * 10 + part2(); }'
caller
both_ways
