# Two releases of a library share a process, and an export list picks by name and pattern.
need llvm-nm
for n in 1 2; do
  library base <<C
int release = $n, base_extra, other;
int base(void) { return release; }
C
  library top$n -lbase <<C
int base(void);
int top$n(void) { return base(); }
C
  merge in/libtop$n.so -o out/libtop$n.so --export=root
done
compile c out/main out/libtop1.so out/libtop2.so <<'C'
#include <stdio.h>
int top1(void), top2(void);
int main(void) { printf("libtop1 has release %d, libtop2 has release %d\n", top1(), top2()); }
C
expect 'libtop1 has release 1, libtop2 has release 2' "$(run out/main)"

printf '\xef\xbb\xbf# the API\r\n\r\n\ttop2 \r\nbase*  # and these\r\n' >list
merge in/libtop2.so -o listed.so --export-list list --fatal-warnings
expect 'base base_extra top2' "$(llvm-nm -D --defined-only -j listed.so | xargs)"
merge in/libtop2.so -o stripped.so --export=root --strip
not grep -q base_extra stripped.so
