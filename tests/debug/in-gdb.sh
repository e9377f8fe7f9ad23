# Breakpoints, arguments, optimised locals, globals, thread-locals, macros and inlined frames.
need gdb clang
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
try() { echo "${CC[0]} $*"; debug_closure -O2 "$@"; same_in_gdb; }
try -g3
grep -q '= 11$' want
same_in_gdb --compress-debug-sections=zlib
says '\.debug_info .* C ' readelf -SW out/libtop.so
try -gdwarf-3
try -gdwarf-4 -fdebug-types-section -ffunction-sections
# gcc's split DWARF has wrong places for thread-local variables, so gdb shows chance values for those.
(
  QUESTIONS=("${PLAIN_QUESTIONS[@]}")
  try -gdwarf-5 -gsplit-dwarf
  try -gdwarf-4 -gsplit-dwarf -ffunction-sections
)
try -g -fno-asynchronous-unwind-tables -fomit-frame-pointer
CC=(clang)
try -gdwarf-5
try -gdwarf-4 -gsplit-dwarf

# The DWARF of a merged input moves again.
CC=(gcc)
try -g
merge in/libtop.so -o in/libtop.so
rm in/libbase.so
same_in_gdb

merge in/main -o out/main --strip
never_says debug_ readelf -SW out/main
