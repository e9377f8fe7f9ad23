# Constructors, destructors and exit handlers keep their order and their arguments.
in_any_order_before_2_35
source_of() {
  cat <<C++
#include <cstdio>
#include <cstdlib>
static struct Object {
  Object() { puts("$1 object"); }
  ~Object() { puts("$1 ~object"); }
} object;
__attribute__((constructor)) static void start(int argc, char** argv, char** envp) {
  printf("$1 start, argc %d, envp follows argv: %d\n", argc, envp == argv + argc + 1);
  atexit([] { puts("$1 atexit"); });
}
__attribute__((destructor)) static void stop() { puts("$1 stop"); }
extern "C" void init_$1() { puts("$1 DT_INIT"); }
extern "C" void fini_$1() { puts("$1 DT_FINI"); }
C++
}
part() { libraryxx "$1" "-Wl,-init,init_$1,-fini,fini_$1" "${@:2}" <<<"$(source_of "$1")"; }
part base; part left -lbase; part right -lbase; part base -lright; part top -lleft -lright
for mode in -pie -no-pie; do
  programxx $mode -ltop <<C++
$(source_of main)
static void early() { puts("preinit"); }
__attribute__((used, section(".preinit_array"))) static auto hook = early;
int main() {}
C++
  both_ways
done
merge in/main -o out/main --exclude-from-init libleft --exclude-from-fini libright
run out/main >got
not grep -E 'left (start|object|DT_INIT)|right (stop|DT_FINI)' got
printed 'left stop' 'right DT_INIT'
