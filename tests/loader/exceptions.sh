# Exceptions and thread cancellation unwind through members.
common='#include <pthread.h>
#include <cstdio>
#include <stdexcept>
struct Trouble : std::logic_error {
  using logic_error::logic_error;
};
struct Guard {
  const char* owner;
  ~Guard() { printf("unwound: %s\n", owner); }
};
void base(bool exit_thread), top(bool exit_thread);'
libraryxx base <<C++
$common
void base(bool exit_thread) {
  Guard guard{"base"};
  if (exit_thread) pthread_exit(nullptr);
  throw Trouble("trouble");
}
C++
libraryxx top -lbase <<C++
$common
void top(bool exit_thread) {
  Guard guard{"top"};
  base(exit_thread);
}
C++
programxx -ltop <<C++
$common
static void* leave(void*) {
  top(true);
  return nullptr;
}
int main() {
  try {
    top(false);
  } catch (Trouble& trouble) {
    printf("caught: %s\n", trouble.what());
  }
  pthread_t thread;
  pthread_create(&thread, nullptr, leave, nullptr);
  pthread_join(thread, nullptr);
}
C++
both_ways
as_program --include-so libstdc++
printed 'caught: trouble'
never_says 'libstdc\+\+' readelf -d out/main
