# A plugin that needs a newer processor fails its own dlopen, and does not stop the start.
only_on x86_64
need qemu-x86_64
library fast -Wl,-z,x86-64-v4 <<<'int fast;'
opener top <<<'int top(void) { return !load("libfast.so", RTLD_NOW); }'
caller
RUN=(qemu-x86_64 -cpu Nehalem)
both_ways --add-plugin libfast.so
printed 'libfast.so: not opened'
