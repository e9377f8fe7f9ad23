# A unique symbol has one instance, even under two versions.
[[ ${COMPILER:-gcc} == gcc ]] || skip "only gcc makes unique symbols"
for n in 1 2; do
  echo "V$n { global: *; };" >v.map
  libraryxx part$n -Wl,--version-script=v.map <<C++
inline int& count() {
  static int instance;
  return instance;
}
extern "C" int part$n() { return ++count(); }
C++
done
library top -lpart1 -lpart2 <<'C'
int part1(void), part2(void);
int top(void) {
  part1();
  return part2();
}
C
caller
both_ways
as_library top --export=root
printed 'top: 2'
