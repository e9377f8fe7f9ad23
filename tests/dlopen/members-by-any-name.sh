# dlopen of a member is answered from inside, by soname, link or path, even with private symbols.
compile c in/libbase.so.1.2 -shared -fPIC -Wl,-soname,libbase.so.1 <<<'static int n; int next(void) { return ++n; }'
ln -s libbase.so.1.2 in/libbase.so.1; ln -s libbase.so.1 in/libbase.so
library top -lbase -ldl <<C
#include <dlfcn.h>
int next(void);
static int by(const char* name) { void* h = dlopen(name, RTLD_LAZY); int n = ((int (*)(void))dlsym(h, "next"))(); return n + dlclose(h); }
int top(void) { return next() + by("libbase.so") + by("libbase.so.1") + by("$PWD/in/libbase.so.1.2") + ((int (*)(void))dlsym(RTLD_DEFAULT, "next"))(); }
C
caller
both_ways
both_ways --export=root
expect 15 "$(cat got)"
