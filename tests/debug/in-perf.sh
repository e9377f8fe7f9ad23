# perf shows the lines of all members, although zero-filled data lies between their code.
need perf addr2line
cat >base.c <<'C'
char base_zeros[100000];
volatile long sink;
void base(void) { for (long i = 0; i < 100000000; ++i) sink += i; }
C
cat >top.c <<'C'
extern volatile long sink;
void base(void);
char top_zeros[ZEROS];
int top(void) { for (long i = 0; i < 100000000; ++i) sink ^= i; base(); return 0; }
C
build_top() { "${CC[@]}" -g -O1 -shared -fPIC -DZEROS="$1" top.c -o in/libtop.so -Lin -lbase -Wl,-rpath,'$ORIGIN'; }
"${CC[@]}" -g -O1 -shared -fPIC base.c -o in/libbase.so

# Padding has its limit, and --strip needs none.
build_top 100000000
caller
says 'note: perf will show wrong lines, or none, in libbase.so$' merge in/main -o out/main --fatal-warnings
(($(stat -c %s out/main) < 1000000))
build_top 5000000
merge in/main -o out/main --strip
(($(stat -c %s out/main) < 1000000))

hot_lines() {
  perf record --quiet --no-buildid-cache --event cpu-clock:u --output samples "$1" >/dev/null &&
    perf report --input samples --stdio --sort sym,srcline | awk '$3 == "top" || $3 == "base" { print $3, $4 }' |
    grep -v ' [a-z]*+' | sort -u
}
printf '%s\n' 'base base.c:3' 'top top.c:4' >want
hot_lines in/main >got || skip "perf cannot take samples here"
diff want got
for line in "" --fixed-address "--debug-file out/main.debug"; do
  read -ra flags <<<"$line"
  never_says perf merge in/main -o out/main "${flags[@]}"
  hot_lines out/main | diff want -
done
merge in/libtop.so -o out/libtop.so
cp in/main out/main
hot_lines out/main | diff want -
