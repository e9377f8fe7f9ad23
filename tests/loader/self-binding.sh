# DT_SYMBOLIC and protected visibility bind to self, whoever comes first.
library symbolic -Wl,-Bsymbolic <<<'int value = 1; int who(void) { return 1; } int symbolic(void) { return who() + value; }'
library protected <<<'__attribute__((visibility("protected"), noinline)) int who(void) { return 3; } int (*volatile at)(void) = who; int protected(void) { return at(); }'
library top -lsymbolic -lprotected <<<'int value = 9; int symbolic(void), protected(void); int who(void) { return 9; } int top(void) { return symbolic() * 10 + protected(); }'
caller
both_ways
expect 23 "$(cat got)"
