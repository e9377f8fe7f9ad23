# Plugins that need one another start in the loader's order, with the one that is opened last.
in_any_order_before_2_35
plugin() { library "$@" <<<"$(announce "$1")"; }
plugin first
plugin third -lfirst
plugin second -lthird
plugin first -lsecond
opener top <<<'int top(void) { return !load("libfirst.so", RTLD_NOW); }'
caller
as_program --add-plugin libfirst.so
