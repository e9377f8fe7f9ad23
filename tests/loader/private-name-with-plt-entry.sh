# A program's PLT entry is exported even when the rest is private, and its name's versions with it.
echo 'V1 { global: level; }; V2 { global: level; } V1;' >v.map
library top -Wl,--version-script=v.map <<'C'
int one(void) { return 1; }
int two(void) { return 2; }
__asm__(".symver one, level@V1\n.symver two, level@@V2");
C
program -fno-PIE -no-pie -ltop <<<'int printf(const char*, ...), level(void); int main(void) { int (*volatile at)(void) = level; printf("%d\n", at()); }'
echo main >list
as_program --export-list list
