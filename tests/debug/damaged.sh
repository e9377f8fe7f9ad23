# Damaged DWARF costs that member its debug information, and never the merge or another's lines.
need llvm-addr2line objcopy
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
debug_closure -g3 -O2
cp in/libtop.so good.so
# replace SECTION PYTHON: changes `data`, that section of libtop.so.
replace() {
  objcopy --dump-section "$1=section" good.so
  python3 -c "import random; data = bytearray(open('section', 'rb').read()); $2; open('section', 'wb').write(data)"
  objcopy --update-section "$1=section" good.so in/libtop.so
}
loses() {
  replace "$2" "$3"
  says "$1" merge in/main -o out/main
  grep -q 'lacks the debug information of libtop.so \[lost-dwarf\]' said
  same_lines out/main 200 in/{main,libbase.so}
  never_says 'top\.c' llvm-dwarfdump --debug-line out/main
}
loses 'unknown version 6' .debug_info 'data[4] = 6'
loses 'unknown form' .debug_abbrev 'data[4] = 0x7f'
loses 'malformed uleb128' .debug_abbrev 'data[3:3] = [0x80] * 12'
loses 'cut short' .debug_line 'del data[-9:]'
loses 'leads outside .debug_str' .debug_str 'del data[1:]; data[0] = 0'
loses 'has no end' .debug_line_str 'data[-1] = 65'

for seed in $(seq "${COUNT:-10}"); do
  for section in info abbrev line loclists rnglists aranges; do
    replace .debug_$section "random.seed($seed); data[random.randrange(len(data))] = random.randrange(256)"
    merge in/main -o out/main 2>said || { cat said; fail "seed $seed in .debug_$section"; }
  done
done
