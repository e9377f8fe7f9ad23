# A program's PLT entry is exported even when the rest is private, and its name's versions with it.
two_levels top
program -fno-PIE -no-pie -ltop <<<'int printf(const char*, ...), level(void); int main(void) { int (*volatile at)(void) = level; printf("%d\n", at()); }'
echo main >list
as_program --export-list list
