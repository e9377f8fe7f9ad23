# Breadth-first order decides, weak equals strong, and libc takes part.
library deep -fno-builtin <<<'int who(void) { return 3; } int atoi(const char* s) { return -1; } int deep(void) { return who(); }'
library left -ldeep <<<'int left;'
library right <<<'__attribute__((weak)) int who(void) { return 2; }'
library top -lleft -lright -fno-builtin <<<'int who(void), deep(void), atoi(const char*); int top(void) { return who() * 100 + deep() * 10 + atoi("7"); }'
caller
both_ways
expect 227 "$(cat got)"
