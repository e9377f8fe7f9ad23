# A fixed-address program's PLT entry is the function's address for members and kept libraries.
library kept <<'C'
int twice(int);
void* twice_for_kept(void) { return twice; }
int kept_call(void) { return twice(2); }
C
library top -lkept <<'C'
#include <stdio.h>
int twice(int n) { return 2 * n; }
void* twice_for_member(void) { return twice; }
void* puts_for_member(void) { return puts; }
C
program -fno-PIE -no-pie -ltop -lkept <<'C'
#include <stdio.h>
int twice(int), kept_call(void);
void *twice_for_member(void), *puts_for_member(void), *twice_for_kept(void);
int main(void) {
  printf("libtop agrees on twice: %d\n", twice_for_member() == twice);
  printf("libtop agrees on puts: %d\n", puts_for_member() == puts);
  printf("libkept agrees on twice: %d\n", twice_for_kept() == twice);
  printf("libkept's call: %d\n", kept_call());
}
C
cp in/libkept.so out/
as_program
as_program -e libkept
