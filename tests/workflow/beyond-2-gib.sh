# Exceptions cross 2.7 GiB of addresses, zeros take no room, and past the index's reach it refuses.
libraryxx part0 <<<'void part0() { throw 7; }'
for n in $(seq 6); do
  libraryxx "part$n" "-lpart$((n - 1))" <<C++
static volatile char zeros[900 << 20];
namespace {
struct Guard {
  ~Guard() { zeros[5] = 1; }
};
}
void part$((n - 1))();
void part$n() {
  Guard guard;
  part$((n - 1))();
}
C++
done
programxx -lpart3 <<'C++'
#include <cstdio>
void part3();
int main() {
  try {
    part3();
  } catch (int thrown) {
    printf("caught: %d\n", thrown);
  }
}
C++
as_program
as_library part3
(($(cat out/main out/libpart3.so | wc -c) < 2000000))
refuses 'reaches only 2 GiB' in/libpart6.so
