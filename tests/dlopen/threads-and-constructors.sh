# Threads race to open a plugin whose constructor opens another; none sees it half started.
library inner <<<'int inner; __attribute__((constructor)) static void start(void) { ++inner; }'
library outer -ldl <<'C'
#include <dlfcn.h>
#include <unistd.h>
int ready;
__attribute__((constructor)) static void start(void) {
  dlopen("libouter.so", RTLD_NOW);
  int inner = *(int*)dlsym(dlopen("libinner.so", RTLD_NOW), "inner");
  usleep(50000);
  ready += inner;
}
C
library top -ldl <<'C'
#include <dlfcn.h>
#include <pthread.h>
static void* work(void* sum) { __atomic_add_fetch((int*)sum, *(int*)dlsym(dlopen("libouter.so", RTLD_NOW), "ready"), __ATOMIC_SEQ_CST); return 0; }
int top(void) {
  pthread_t threads[8];
  int sum = 0;
  for (int i = 0; i < 8; ++i) pthread_create(threads + i, 0, work, &sum);
  for (int i = 0; i < 8; ++i) pthread_join(threads[i], 0);
  return sum;
}
C
caller
both_ways --add-plugin libouter.so --add-plugin libinner.so
expect 8 "$(cat got)"
