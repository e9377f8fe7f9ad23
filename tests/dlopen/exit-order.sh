# After dlopen, the loader sorts again at exit, along the opened library's sorted closure.
part() { library "$1" "${@:2}" <<<"int puts(const char*); __attribute__((destructor)) static void stop(void) { puts(\"$1\"); }"; }
part b; part third; part a -lthird; part plugin -lthird -lb -la
library top -la -lb -lthird -ldl <<<'void* dlopen(const char*, int); int top(void) { return !dlopen("libplugin.so", 1); }'
caller
both_ways --add-plugin libplugin.so
