# Resolvers run after what they read and call is ready, whoever refers to them and how.
glibc_only IFUNC
library base ${LINKER:+-fno-plt} <<'C'
#include <unistd.h>
static const char* early(void) { return "too early"; }
static const char* ready(void) { return "ready"; }
static const char* (*volatile choices[])(void) = {early, ready};
static void* choose(void) { return choices[getpid() > 0]; }
const char* exported(void) __attribute__((ifunc("choose")));
static const char* local(void) __attribute__((ifunc("choose")));
const char* call_local(void) { return local(); }
C
library top -lbase <<'C'
#include <stdio.h>
const char *exported(void), *call_local(void);
const char* (*volatile pointer)(void) = exported;
int top(void) {
  printf("by pointer: %s\n", pointer());
  printf("by call: %s\n", exported());
  printf("local: %s\n", call_local());
  return 0;
}
C
caller
both_ways
as_library top --export=root
LD_BIND_NOW=1 both_ways
printed 'by pointer: ready' 'by call: ready' 'local: ready'
