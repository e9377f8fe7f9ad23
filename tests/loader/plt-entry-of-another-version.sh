# A kept library's unversioned call would reach the program's PLT entry, which leads elsewhere.
library kept -fplt <<<'int level(void); int kept(void) { return level(); }'
two_levels top
program -fno-PIE -no-pie -fplt -ltop -lkept <<'C'
int printf(const char*, ...), level(void), kept(void);
int main(void) { int (*volatile at)(void) = level; printf("%d %d\n", at(), kept()); }
C
as_program
expect '2 1' "$(cat got)"
says 'warning: libkept.so will bind level differently' sold in/main -o out/main -e libkept
refuses 'fails verification' in/main -e libkept --check-output
