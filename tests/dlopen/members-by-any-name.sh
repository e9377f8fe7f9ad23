# dlopen of a member is answered from inside, by soname, link or path, even with private symbols.
compile c in/libbase.so.1.2 -shared -fPIC -Wl,-soname,libbase.so.1 <<'C'
static int count;
int next(void) { return ++count; }
C
ln -s libbase.so.1.2 in/libbase.so.1; ln -s libbase.so.1 in/libbase.so
library top -lbase -ldl <<C
#include <dlfcn.h>
#include <stdio.h>
int next(void);
static void count_through(const char* label, void* handle) {
  int (*found)(void) = dlsym(handle, "next");
  printf("%s: %d\n", label, found());
  if (handle != RTLD_DEFAULT) printf("dlclose: %d\n", dlclose(handle));
}
int top(void) {
  count_through("link", dlopen("libbase.so", RTLD_LAZY));
  count_through("soname", dlopen("libbase.so.1", RTLD_LAZY));
  count_through("path", dlopen("$PWD/in/libbase.so.1.2", RTLD_LAZY));
  count_through("default scope", RTLD_DEFAULT);
  return next();
}
C
caller
both_ways
both_ways --export=root
printed 'top: 5'
