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

# A member's instance is the one from the start, even if nothing uses it. Where the root is opened
# with dlopen, it used to be the plugin's.
with_instance() {
  libraryxx top -std=c++17 -ldl <<C++
#include <dlfcn.h>
inline int counter __attribute__((used)) = 300;
extern "C" int top() { return !dlopen("libplug1.so", RTLD_NOW) + $1; }
C++
}
with_instance 0
warns 'libplug1.so will bind counter differently' in/libtop.so -o out/libtop.so --add-plugin libplug1.so
with_instance counter
merge in/libtop.so -o out/libtop.so --add-plugin libplug1.so --fatal-warnings
