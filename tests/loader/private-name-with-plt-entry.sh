# A program's PLT entry is exported even when the rest is private, and its name's versions with it.
two_levels top
program -fno-PIE -no-pie -ltop <<'C'
#include <stdio.h>
int level(void);
int main(void) {
  int (*volatile pointer)(void) = level;
  printf("level: %d\n", pointer());
}
C
echo main >list
as_program --export-list list
