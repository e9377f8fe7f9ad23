# A kept library's unversioned call would reach the program's PLT entry, which leads elsewhere.
glibc_only symbol versions
library kept -fplt <<'C'
int level(void);
int kept(void) { return level(); }
C
two_levels top
program -fno-PIE -no-pie -fplt -ltop -lkept <<'C'
#include <stdio.h>
int level(void), kept(void);
int main(void) {
  int (*volatile pointer)(void) = level;
  printf("program gets: V%d\n", pointer());
  printf("libkept gets: V%d\n", kept());
}
C
as_program
printed 'program gets: V2' 'libkept gets: V1'
says 'warning: libkept.so will bind level differently' sold in/main -o out/main -e libkept
refuses 'fails verification' in/main -e libkept --check-output
