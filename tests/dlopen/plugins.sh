# Each plugin has its own handle and exports, starts at its first dlopen, and stops only if it did.
library state <<'C'
static int count;
int next(void) { return ++count; }
C
library helper <<C
$(announce helper)
int helped(void) { return 7; }
C
for n in 1 2 3; do
  library engine$n -lhelper -lstate -lm <<C
$(announce engine$n)
#include <dlfcn.h>
int next(void);
__thread int local = $n;
int work(void) { return $n * 100 + next(); }
int own_scope(void) {
  int (*helped)(void) = dlsym(RTLD_DEFAULT, "helped");
  return helped ? helped() : 0;
}
#ifdef __GLIBC__
static int fast(void) { return -$n; }
static void* choose(void) { return fast; }
int chosen(void) __attribute__((ifunc("choose")));
#endif
C
done
library top -lstate -ldl <<C
$(announce top)
#include <dlfcn.h>
#include <link.h>
static void call(const char* where, void* handle, const char* name) {
  dlerror();
  int (*function)(void) = dlsym(handle, name);
  int failed = dlerror() != 0;
  int failed_again = dlerror() != 0;
  printf("%s in %s: %d, ", name, where, function ? function() : 0);
  printf("error %d, error again %d\n", failed, failed_again);
}
int work(void) { return -9; }
int top(void) {
  printf("loaded at first: %d\n", dlopen("libengine2.so", RTLD_NOW | RTLD_NOLOAD) != 0);
  void* two = dlopen("libengine2.so", RTLD_NOW);
  void* one = dlopen("libengine1.so", RTLD_NOW);
  printf("handles differ: %d\n", one != two);
  printf("same handle again: %d\n", two == dlopen("libengine2.so", RTLD_NOW | RTLD_NOLOAD));
  const char* names[] = {"work", "chosen", "own_scope", "helped", "next", "getpagesize", "top", "absent"};
  for (int i = 0; i < 8; ++i) {
    call("engine1", one, names[i]);
    call("engine2", two, names[i]);
  }
  call("the default scope", RTLD_DEFAULT, "helped");
  dlopen("libengine1.so", RTLD_NOW | RTLD_GLOBAL);
  call("the default scope after RTLD_GLOBAL", RTLD_DEFAULT, "helped");
  struct link_map* map;
  printf("thread-local: %d\n", *(int*)dlsym(two, "local"));
  printf("dlinfo: %d\n", dlinfo(two, RTLD_DI_LINKMAP, &map));
  printf("finds cos: %d\n", dlsym(two, "cos") != 0);
  call("libstate", dlopen("libstate.so", RTLD_NOW), "next");
  return !dlopen("libabsent.so", RTLD_NOW) && dlerror();
}
C
caller
plugins=(--add-plugin libengine1.so --add-plugin libengine2.so --add-plugin in/libengine3.so)
both_ways "${plugins[@]}"
not grep -q engine3 got
