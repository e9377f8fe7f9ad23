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

# valgrind shows the root's lines. The others come from its addresses, as docs/debugging.md says.
lines_in_valgrind() {
  local in_file in_memory address
  CRASH=1 valgrind -v -v out/main >log 2>&1 || true
  grep -qF ': main (main.c:7)' log
  read -r in_file in_memory < <(sed -nE 's/.*svma (0x\w+), avma (0x\w+).*/\1 \2/p' log)
  address=$(sed -nE 's/.* (0x\w+): top .*/\1/p' log)
  expect top.c:10 "$(addr2line -s -e out/main "$(printf %x $((address - in_memory + in_file)))")"
}
lines_in_valgrind
merge in/main -o out/main --debug-file out/main.debug
lines_in_valgrind
merge in/libtop.so -o out/libtop.so
cp in/main out/main
CRASH=1 valgrind out/main >log 2>&1 || true
grep -qF ': top (top.c:10)' log

debug_closure -g -O1 -fsanitize=address
in_asan() { { CRASH=1 ASAN_OPTIONS=handle_abort=1 "$1" 2>&1 || true; } | grep -oE '\w+ \S*(base|top|main)\.c:[0-9]+'; }
in_asan in/main >want
grep -q 'top.c:10' want
merge in/main -o out/main
in_asan out/main | diff want -
