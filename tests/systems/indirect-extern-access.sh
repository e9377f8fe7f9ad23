# A library that is marked for indirect extern access forbids copies of its protected variables.
only_on x86_64
library base -mno-direct-extern-access <<<'__attribute__((visibility("protected"))) int value = 3;'
says 'indirect external access' readelf -n in/libbase.so
library top -lbase </dev/null
merge in/libtop.so -o out/libtop.so --fatal-warnings
says 'indirect external access' readelf -n out/libtop.so

library top -lbase <<<'__attribute__((visibility("protected"))) int other;'
warns "libbase.so's mark for indirect extern access now covers libtop.so" in/libtop.so -o out/libtop.so

# The program is linked against an earlier build, which allowed the copy.
mv in/libbase.so marked.so
library base <<<'int value = 3;'
program -fno-PIE -no-pie -lbase <<'C'
extern int value;
int main(void) { return value - 3; }
C
mv marked.so in/libbase.so
not run in/main
refuses 'copies value, which the loader forbids' in/main
