# A host overrides what a library exports, unless the flags say otherwise.
library base <<<'int hook(void) { return 1; } int base(void) { return hook(); }'
library top -lbase <<<'int base(void); int top(void) { return base(); }'
program -ltop -rdynamic <<<'int printf(const char*, ...), top(void); int hook(void) { return 2; } int main(void) { printf("%d\n", top()); }'
both_ways
expect 2 "$(cat got)"
for flag in --bind-functions --export=root; do
  merge in/libtop.so -o out/libtop.so $flag
  expect 1 "$(run out/main)"
done
