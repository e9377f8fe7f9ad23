# What a kept library needs is kept, and a deeper one whose place decides a binding keeps its place.
library state <<<'static int n; int next(void) { return ++n; } int who(void) { return 1; }'
library kept -lstate <<<'int next(void); int kept(void) { return next(); }'
library rival <<<'int who(void) { return 2; }'
library middle -lrival <<<'int middle;'
library top -lkept -lmiddle <<<'int kept(void), next(void), who(void); int top(void) { kept(); return next() * 10 + who(); }'
caller
cp in/lib{kept,state,rival}.so out/
both_ways -e libkept -e librival
expect 21 "$(cat got)"
