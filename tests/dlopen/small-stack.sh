# The runtime's use of the stack does not grow with the number of libraries.
many_libraries 300
opener plug "${PADDING[@]}" <<'C'
int pad(void);
int work(void) { return pad() + (dlsym(RTLD_DEFAULT, "pad") != NULL); }
C
opener top <<'C'
#include <limits.h>
#include <pthread.h>
static void* open_plugin(void* unused) {
  call("work", load("libplug.so", RTLD_NOW), "work");
  return unused;
}
int top(void) {
  // The loader itself needs more than this for so many files, so the unmerged run has a usual one.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const size_t small = PTHREAD_STACK_MIN > 24576 ? PTHREAD_STACK_MIN : 24576;
  if (getenv("SMALL_STACK")) pthread_attr_setstacksize(&attributes, small);
  pthread_t thread;
  return pthread_create(&thread, &attributes, open_plugin, NULL) || pthread_join(thread, NULL);
}
C
caller
as_library top --add-plugin libplug.so
SMALL_STACK=1 run out/main | diff want -
