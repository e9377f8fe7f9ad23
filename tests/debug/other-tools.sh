# Core files, addr2line, valgrind and ASan's reports.
need gdb valgrind addr2line llvm-symbolizer
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
debug_closure -gdwarf-4 -O2
merge in/main -o out/main
SYMBOLIZER=addr2line same_lines out/main 400 in/{main,libtop.so,libbase.so}

from_core() {
  CRASH=1 gdb -nx -batch -ex run -ex 'gcore core' "$1" >/dev/null 2>&1
  gdb -nx -batch -ex 'frame function far' "${QUESTIONS[@]}" "$1" core 2>&1 | answers | grep -v 'threadid\|pthread_kill' || true
}
from_core in/main >want
grep -q 'x = 6, y = 7' want
from_core out/main | diff want -

in_valgrind() { { CRASH=1 valgrind "$1" 2>&1 || true; } | grep -oE '\w+ \((base|top|main)\.c:[0-9]+\)'; }
in_valgrind in/main >want
grep -q 'top (top.c:9)' want
in_valgrind out/main | diff want -
merge in/main -o out/main --debug-file out/main.debug
in_valgrind out/main | diff want -

debug_closure -g -O1 -fsanitize=address
in_asan() { { CRASH=1 ASAN_OPTIONS=handle_abort=1 "$1" 2>&1 || true; } | grep -oE '\w+ \S*(base|top|main)\.c:[0-9]+'; }
in_asan in/main >want
grep -q 'top.c:9' want
merge in/main -o out/main
in_asan out/main | diff want -
