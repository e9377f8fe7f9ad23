# The DWARF of functions that a linker has discarded gives no lines to the code that is there.
need llvm-addr2line
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
cat >unused.c <<'C'
volatile int sink;
#define TEN(x) x x x x x x x x x x
__attribute__((visibility("hidden"))) void unused(int n) { for (int i = 0; i < n; ++i) { int j = i * 3; TEN(TEN(sink += j;)) } }
int used(int n) { return sink + n; }
C
library top -lm </dev/null
for linker in bfd gold lld; do
  [[ $TARGET == "$HOST" || $linker == bfd ]] || continue
  for version in 3 4 5; do
    library base -gdwarf-$version -O2 -ffunction-sections -Wl,--gc-sections -fuse-ld=$linker unused.c </dev/null
    library top -g -lbase <<<'int used(int); int top(void) { return used(1); }'
    merge in/libtop.so -o out/libtop.so --fatal-warnings
    same_lines out/libtop.so 400 in/lib{top,base}.so
  done
done
