# glibc 2.44 copies the TLS image for the first thread before it runs a file's own resolvers, and
# so before the runtime. Every kind of pointer in that image must be right all the same.
under newest
many_libraries
library kept <<<'const char kept_text[] = "kept";'
library base <<'C'
static const char* chosen_text(void) { return "chosen"; }
static void* choose(void) { return chosen_text; }
const char* chosen(void) __attribute__((ifunc("choose")));
const char base_text[] = "member";
C
library top -lbase -lkept "${PADDING[@]}" <<'C'
#include <pthread.h>
#include <stdio.h>
extern const char base_text[], kept_text[];
const char* chosen(void);
static __thread const char* volatile own = "own";
static __thread const char* volatile to_member = base_text;
static __thread const char* volatile to_kept = kept_text;
static __thread const char* (*volatile to_ifunc)(void) = chosen;
static void* show(void* thread) {
  printf("%s thread: %s, %s, %s, %s\n", (char*)thread, own, to_member, to_kept, to_ifunc());
  return 0;
}
int top(void) {
  pthread_t thread;
  show("first");
  pthread_create(&thread, 0, show, "second");
  return pthread_join(thread, 0);
}
C
cp in/libkept.so out/
for mode in -pie -no-pie; do
  caller $mode
  both_ways -e libkept
  both_ways -e libkept --export=root
  printed 'first thread: own, member, kept, chosen'

  merge in/main -o in/main -e libkept
  as_program
done
