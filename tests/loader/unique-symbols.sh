# A unique symbol has one instance, even under two versions.
[[ ${COMPILER:-gcc} == gcc ]] || skip "only gcc makes unique symbols"
for n in 1 2; do
  echo "V$n { global: *; };" >v.map
  libraryxx part$n -Wl,--version-script=v.map <<<"inline int& count() { static int n; return n; } extern \"C\" int part$n() { return ++count(); }"
done
library top -lpart1 -lpart2 <<<'int part1(void), part2(void); int top(void) { part1(); return part2(); }'
caller
both_ways
as_library top --export=root
expect 2 "$(cat got)"
