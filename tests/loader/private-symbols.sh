# Two releases of a library share a process, and an export list picks by name and pattern.
need llvm-nm
for n in 1 2; do
  library base <<<"int release = $n; int base(void) { return release; } int base_extra, other;"
  library top$n -lbase <<<"int base(void); int top$n(void) { return base(); }"
  merge in/libtop$n.so -o out/libtop$n.so --export=root
done
compile c out/main out/libtop1.so out/libtop2.so <<<'int printf(const char*, ...), top1(void), top2(void); int main(void) { printf("%d%d", top1(), top2()); }'
expect 12 "$(run out/main)"

printf '\xef\xbb\xbf# the API\r\n\r\n\ttop2 \r\nbase*  # and these\r\n' >list
merge in/libtop2.so -o listed.so --export-list list --fatal-warnings
expect 'base base_extra top2' "$(llvm-nm -D --defined-only -j listed.so | xargs)"
merge in/libtop2.so -o stripped.so --export=root --strip
not grep -q base_extra stripped.so
