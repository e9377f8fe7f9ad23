# A merged malloc serves the loader and libc from the start, and RTLD_NEXT finds the next member.
library next <<<'const char* greet(void) { return "libnext"; }'
library top -lnext -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
static char pool[1 << 20] __attribute__((aligned(16)));
static char* volatile free_space = pool;
static void* take(size_t size) {
  char* block = free_space;
  free_space += (size + 15) & -16;
  return block;
}
void* malloc(size_t size) { return take(size); }
void* calloc(size_t count, size_t size) { return take(count * size); }
void* realloc(void* old, size_t size) { return old ? memmove(take(size), old, size) : take(size); }
void free(void* block) {}
const char* greet(void) {
  const char* (*next)(void) = dlsym(RTLD_NEXT, "greet");
  return next();
}
int top(void) {
  char* volatile copy = strdup("text");
  printf("strdup uses the pool: %d\n", copy >= pool && copy < free_space);
  printf("next greeting: %s\n", greet());
  return 0;
}
C
caller
both_ways
printed 'strdup uses the pool: 1' 'next greeting: libnext'
