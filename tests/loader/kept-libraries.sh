# What a kept library needs is kept, and a deeper one whose place decides a binding keeps its place.
library state <<'C'
static int count;
int next(void) { return ++count; }
const char* who(void) { return "libstate"; }
C
library kept -lstate <<'C'
int next(void);
int kept(void) { return next(); }
C
library rival <<<'const char* who(void) { return "librival"; }'
library middle -lrival <<<'int middle;'
library top -lkept -lmiddle <<'C'
#include <stdio.h>
int kept(void), next(void);
const char* who(void);
int top(void) {
  printf("who: %s\n", who());
  kept();
  return next();
}
C
caller
cp in/lib{kept,state,rival}.so out/
both_ways -e libkept -e librival
printed 'who: libstate' 'top: 2'
