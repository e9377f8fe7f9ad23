// For test libraries that call dlopen. What these print is the same wherever the files lie.
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline const char* last_part(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static inline void* load(const char* name, int mode) {
  void* handle = dlopen(name, mode);
  printf("%s: %s\n", last_part(name), handle ? "opened" : "not opened");
  return handle;
}

// Calls an `int name(void)`.
static inline void call(const char* label, void* handle, const char* name) {
  int (*function)(void) = (int (*)(void))dlsym(handle, name);
  if (function) {
    printf("%s: %d\n", label, function());
  } else {
    printf("%s: absent\n", label);
  }
}
