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
