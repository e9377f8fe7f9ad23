# A plugin reaches its own thread-locals, a member's and an outside file's, in each TLS dialect.
if [[ $TARGET == x86_64 ]]; then dialects=(gnu gnu2); else dialects=(trad desc); fi
library base <<<'__thread int of_member = 10;'
outside foreign <<<'__thread int before, of_outside = 20;'
opener top -lbase <<'C'
#include <pthread.h>
static void* count(void* plugin) {
  call("first", plugin, "count");
  call("second", plugin, "count");
  return NULL;
}
int top(void) {
  load("ext/libforeign.so", RTLD_NOW | RTLD_GLOBAL);
  void* plugin = load("libplug.so", RTLD_NOW);
  count(plugin);
  pthread_t thread;
  return pthread_create(&thread, NULL, count, plugin) || pthread_join(thread, NULL);
}
C
caller
for dialect in "${dialects[@]}"; do
  library plug "-mtls-dialect=$dialect" <<'C'
#include <stdio.h>
extern __thread int of_member, of_outside;
__thread const char* own = "own";
static __thread int hidden = 30;
int count(void) {
  printf("own: %s, member's: %d, outside: %d\n", own++, of_member++, of_outside++);
  return ++hidden;
}
C
  both_ways --add-plugin libplug.so
  printed "own: wn, member's: 11, outside: 21" 'second: 32'
done
