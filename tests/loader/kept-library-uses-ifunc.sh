# The loader relocates a kept library before the program, whose resolver cannot run yet.
glibc_only IFUNC
library base <<'C'
static int five(void) { return 5; }
static void* volatile choice = five;
static void* choose(void) { return choice; }
int chosen(void) __attribute__((ifunc("choose")));
C
library kept -Wl,-z,now <<'C'
int chosen(void);
int kept_call(void) { return chosen(); }
void* kept_address(void) { return chosen; }
C
library top <<'C'
#include <stdio.h>
int chosen(void), kept_call(void);
void* kept_address(void);
int top(void) {
  printf("libkept's call: %d\n", kept_call());
  printf("same address: %d\n", kept_address() == chosen);
  return chosen();
}
C
caller -lkept -lbase
cp in/libkept.so out/
as_program -e libkept
printed "libkept's call: 5" 'same address: 1' 'top: 5'
