# Constructors, destructors and exit handlers keep their order and their arguments.
source_of() {
  cat <<C
#include <cstdio>
#include <cstdlib>
static struct Object { Object() { puts("$1 object"); } ~Object() { puts("$1 ~object"); } } object;
__attribute__((constructor)) static void start(int n, char** v, char** e) { printf("$1 start %d %d\n", n, e == v + n + 1); atexit([] { puts("$1 atexit"); }); }
__attribute__((destructor)) static void stop() { puts("$1 stop"); }
extern "C" void init_$1() { puts("$1 DT_INIT"); }
extern "C" void fini_$1() { puts("$1 DT_FINI"); }
C
}
part() { source_of "$1" | libraryxx "$1" "-Wl,-init,init_$1,-fini,fini_$1" "${@:2}"; }
part base; part left -lbase; part right -lbase; part base -lright; part top -lleft -lright
for mode in -pie -no-pie; do
  { source_of main; echo 'static void early() { puts("preinit"); } __attribute__((used, section(".preinit_array"))) static auto hook = early; int main() {}'; } |
    programxx $mode -ltop
  both_ways
done
merge in/main -o out/main --exclude-from-init libleft --exclude-from-fini libright
run out/main >got
not grep -E 'left (start|object|DT_INIT)|right (stop|DT_FINI)' got
grep -q 'left stop' got; grep -q 'right start' got
