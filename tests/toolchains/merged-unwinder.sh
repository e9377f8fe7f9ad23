# glibc opens libgcc_s by name for pthread_exit, and gets the merged one.
libraryxx top <<'C++'
#include <pthread.h>
#include <stdio.h>
struct Guard {
  ~Guard() { puts("unwound"); }
};
static void* work(void*) {
  Guard guard;
  pthread_exit(nullptr);
}
extern "C" int top() {
  pthread_t thread;
  return pthread_create(&thread, nullptr, work, nullptr) || pthread_join(thread, nullptr);
}
C++
caller
runtimes=(--include-so libgcc_s --include-so libstdc++)
as_program "${runtimes[@]}" --fatal-warnings
never_loads libgcc_s out/main
as_library top "${runtimes[@]}" --fatal-warnings
never_loads libgcc_s out/main
printed unwound
warns 'glibc will load a second one' in/main -o out/main "${runtimes[@]}" --export=root
