# A weak reference to nothing stays null.
library top <<'C'
extern char absent[] __attribute__((weak));
char* volatile pointer = absent;
int top(void) { return pointer == 0; }
C
caller
both_ways
as_library top --export=root
printed 'top: 1'
