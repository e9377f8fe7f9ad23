# A unique symbol has one instance, that of whichever plugin is opened first.
glibc_only unique symbols
for n in 1 2; do
  libraryxx plug$n -std=c++17 <<C++
inline int counter = $n * 100;
extern "C" int count() { return ++counter; }
C++
done
opener top <<'C'
int top(void) {
  call("second", load("libplug2.so", RTLD_NOW), "count");
  call("first", load("libplug1.so", RTLD_NOW), "count");
  return 0;
}
C
caller
both_ways --add-plugin libplug1.so --add-plugin libplug2.so
printed 'first: 202'
