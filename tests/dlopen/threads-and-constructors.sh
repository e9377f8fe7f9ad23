# Threads race to open a plugin whose constructor opens another; none sees it half started.
library inner <<'C'
int starts;
__attribute__((constructor)) static void start(void) { ++starts; }
C
library outer -ldl <<'C'
#include <dlfcn.h>
#include <unistd.h>
int ready;
__attribute__((constructor)) static void start(void) {
  dlopen("libouter.so", RTLD_NOW);
  int* inner_starts = dlsym(dlopen("libinner.so", RTLD_NOW), "starts");
  usleep(50000);
  ready += *inner_starts;
}
C
library top -ldl <<'C'
#include <dlfcn.h>
#include <pthread.h>
static int saw_it_ready;
static void* work(void* unused) {
  int* ready = dlsym(dlopen("libouter.so", RTLD_NOW), "ready");
  __atomic_add_fetch(&saw_it_ready, *ready, __ATOMIC_SEQ_CST);
  return 0;
}
int top(void) {
  pthread_t threads[8];
  for (int i = 0; i < 8; ++i) pthread_create(threads + i, 0, work, 0);
  for (int i = 0; i < 8; ++i) pthread_join(threads[i], 0);
  return saw_it_ready;
}
C
caller
both_ways --add-plugin libouter.so --add-plugin libinner.so
printed 'top: 8'
