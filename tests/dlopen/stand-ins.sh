# An outside file that names a member shares the merged copy.
echo 'S1 { global: next; };' >state.map
library state -Wl,--version-script=state.map <<<'static int n; __attribute__((constructor)) static void start(void) { n += 10; } int next(void) { return ++n; }'
compile c liblate.so -shared -fPIC -lstate <<<'int next(void); int late(void) { return next(); }'
need patchelf
patchelf --remove-rpath liblate.so
library top -lstate -ldl <<C
#include <dlfcn.h>
int next(void);
int top(void) { void* h = dlopen("$PWD/liblate.so", RTLD_NOW); return next() + ((int (*)(void))dlsym(h, "late"))() + ((int (*)(void))dlsym(h, "next"))(); }
C
caller
as_program --stub-dir out/stubs
# The loader does not pass a library's run path on to what it opens.
cp in/main out/
for _ in first again; do
  LD_LIBRARY_PATH=$PWD/out/links merge in/libtop.so -o out/libtop.so --stub-dir out/links
  LD_LIBRARY_PATH=$PWD/out/links run out/main | diff want -
done
as_program --stub-dir out/stubs
expect 36 "$(cat got)"
refuses 'libtop.so: exists' in/main --stub-dir in
