# Each plugin has its own handle and exports, starts at its first dlopen, and stops only if it did.
library state <<<'static int n; int next(void) { return ++n; }'
library helper <<<"$(announce helper) int helped(void) { return 7; }"
for n in 1 2 3; do
  library engine$n -lhelper -lstate -lm <<C
$(announce engine$n)
int next(void);
__thread int local = $n;
static int fast(void) { return -$n; }
static void* choose(void) { return fast; }
int chosen(void) __attribute__((ifunc("choose")));
int work(void) { return $n * 100 + next(); }
void* dlsym(void*, const char*);
int own_scope(void) { return ((int (*)(void))dlsym(0, "helped"))() + 1; }
C
done
library top -lstate -ldl <<C
$(announce top)
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
static void call(void* handle, const char* name) {
  int (*function)(void) = dlsym(handle, name);
  const char* error = dlerror();
  printf("%s: %d %d %d\n", name, function ? function() : 0, error != 0, dlerror() != 0);
}
int work(void) { return -9; }
int top(void) {
  printf("%d\n", !dlopen("libengine2.so", RTLD_NOW | RTLD_NOLOAD));
  void *two = dlopen("libengine2.so", RTLD_NOW), *one = dlopen("libengine1.so", RTLD_NOW);
  printf("%d %d\n", one != two, two == dlopen("libengine2.so", RTLD_NOW | RTLD_NOLOAD));
  const char* names[] = {"work", "chosen", "own_scope", "helped", "next", "getpagesize", "top", "absent"};
  for (int i = 0; i < 8; ++i) call(one, names[i]), call(two, names[i]);
  call(RTLD_DEFAULT, "helped");
  dlopen("libengine1.so", RTLD_NOW | RTLD_GLOBAL);
  call(RTLD_DEFAULT, "helped");
  struct link_map* map;
  printf("%d %d %d\n", *(int*)dlsym(two, "local"), dlinfo(two, RTLD_DI_LINKMAP, &map), dlsym(two, "cos") != 0);
  call(dlopen("libstate.so", RTLD_NOW), "next");
  return !dlopen("libabsent.so", RTLD_NOW) && dlerror();
}
C
caller
both_ways --add-plugin libengine1.so --add-plugin libengine2.so --add-plugin in/libengine3.so
not grep -q engine3 got
