# A merged malloc serves the loader and libc from the start, and RTLD_NEXT finds the next member.
library next <<<'int greet(void) { return 2; }'
library top -lnext -ldl <<'C'
#include <dlfcn.h>
#include <string.h>
static char pool[1 << 20] __attribute__((aligned(16))), *volatile free_space = pool;
void* malloc(size_t n) { void* p = free_space; free_space += (n + 15) & -16; return p; }
void* calloc(size_t a, size_t b) { char* volatile p = free_space; free_space += (a * b + 15) & -16; return p; }
void* realloc(void* p, size_t n) { void* q = malloc(n); return p ? memmove(q, p, n) : q; }
void free(void* p) {}
int greet(void) { return 10 + ((int (*)(void))dlsym(RTLD_NEXT, "greet"))(); }
int top(void) { char* volatile copy = strdup("x"); return greet() * 10 + (copy >= pool && copy < free_space); }
C
caller
both_ways
expect 121 "$(cat got)"
