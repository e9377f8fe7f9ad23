# A failure names the member, the place, and what was expected and found.
library base <<<'const char* base(void) { return "a needle"; }'
library top -lbase <<'C'
const char* base(void);
int top(void) { return *base(); }
C
merge in/libtop.so -o good.so
sed 's/a needle/a noodle/' good.so >bad.so
not sold --check-only -i in/libtop.so -o bad.so 2>said
grep -qE 'the byte at 0x[0-9a-f]+ \(libbase.so\+0x[0-9a-f]+\) is wrong' said
grep -q 'expected: *0x65' said; grep -q 'found: *0x6f' said

not sold --check-only -i in/libtop.so -o in/libtop.so 2>said
grep -q 'not merged by sold' said
library base <<<'const char* base(void) { return "a newer one"; }'
not sold --check-only -i in/libtop.so -o good.so 2>said
grep -q 'libbase.so has changed since the merge' said
