# An outside file that names a member shares the merged copy.
need patchelf
echo 'S1 { global: next; };' >state.map
library state -Wl,--version-script=state.map <<'C'
static int count;
__attribute__((constructor)) static void start(void) { count += 10; }
int next(void) { return ++count; }
C
compile c liblate.so -shared -fPIC -lstate <<'C'
int next(void);
int late(void) { return next(); }
C
patchelf --remove-rpath liblate.so
library top -lstate -ldl <<C
#include <dlfcn.h>
#include <stdio.h>
int next(void);
int top(void) {
  void* handle = dlopen("$PWD/liblate.so", RTLD_NOW);
  int (*late)(void) = dlsym(handle, "late");
  int (*found)(void) = dlsym(handle, "next");
  printf("outside file: %d\n", late());
#ifdef __GLIBC__
  printf("through its handle: %d\n", found());
#endif
  return next();
}
C
caller
# The loader does not pass a library's run path on to what it opens.
run in/main >want
cp in/main out/
for _ in first again; do
  LD_LIBRARY_PATH=$PWD/out/links merge in/libtop.so -o out/libtop.so --stub-dir out/links
  LD_LIBRARY_PATH=$PWD/out/links run out/main | diff want -
done
refuses 'libtop.so: exists' in/main --stub-dir in

for _ in first again; do as_program --stub-dir out/stubs; done
printed 'outside file: 11'
if is_musl; then warns "dlsym on an outside file's handle" in/main -o out/main --stub-dir out/stubs; fi
