// The library that corruption_test.cc damages.
#include <stdio.h>

__thread const char* greeting = "hello";

int greet(void) { return puts(greeting); }
