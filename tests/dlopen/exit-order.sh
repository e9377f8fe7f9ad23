# After dlopen, the loader sorts again at exit, along the opened library's sorted closure.
in_any_order_before_2_35
part() { library "$@" <<<"$(announce "$1")"; }
part b; part third; part a -lthird; part plugin -lthird -lb -la
library top -la -lb -lthird -ldl <<'C'
#include <dlfcn.h>
int top(void) { return dlopen("libplugin.so", RTLD_LAZY) != 0; }
C
caller
both_ways --add-plugin libplugin.so

# Opening a library that is loaded already sorts its closure too, and that moves the place where a
# cycle is broken. Each sort builds on those before it.
part c4; part c3; part c2 -lc4; part c1 -lc3 -lc4 -lc2; part c0 -lc1 -lc3; part c3 -lc0; part c4 -lc1
program -lc3 -lc4 -lc0 -lc1 -lc2 -ldl <<'C'
#include <dlfcn.h>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (!dlopen(argv[i], RTLD_LAZY)) return 1;
  }
}
C
as_program
for one in 0 1 2 3 4; do same "libc$one.so"; done
same libc{2,1,0,4}.so
