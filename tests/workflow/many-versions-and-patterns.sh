# Inputs that would make a careless merger or verifier take hours.
seq 3000 | awk '{ printf "int at%d(void) { return %d; }\n__asm__(\".symver at%d, f@V%d\");\n", $1, $1, $1, $1 }' >versions.c
seq -f 'V%g {};' 3000 >versions.map
library base -O0 -Wl,--version-script=versions.map <versions.c
library top -lbase <<'C'
int f(void);
__asm__(".symver f, f@V1234");
int top(void) { return f(); }
C
caller
both_ways
printed 'top: 1234'

long_name=$(printf 'a%.0s' {1..200})
{
  echo "int $long_name;"
  seq -f 'int some_name%g_here;' 20000
} | library base
library top -lbase <<<'int top(void) { return 1; }'
{
  echo top
  seq -f '*name%g_*' 2000
  echo '*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b'
} >list
says 'nothing to export matches \*a\*a' as_library top --export-list list
expect 2000 "$(nm -D out/libtop.so | grep -c some_name)"
