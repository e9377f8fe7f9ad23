# A library takes its members' names with it when it is unloaded, and gives them again next time.
glibc_only dlclose
library base <<C
$(announce base)
int base(void) { return 42; }
C
top_calls_base
outside late -lbase <<'C'
int base(void);
int late(void) { return base() + 1; }
C
cp in/libbase.so ext/
program -include "$TESTS/opener.h" -ldl <<'C'
int main(void) {
  for (int round = 0; round < 3; ++round) {
    void* top = load("libtop.so", RTLD_NOW);
    void* late = load("ext/liblate.so", RTLD_NOW);
    dlclose(top);
    call("late, which holds base", late, "late");
    dlclose(late);
    load("libbase.so", RTLD_NOW | RTLD_NOLOAD);
  }
  call("late alone", load("ext/liblate.so", RTLD_NOW), "late");
}
C
as_library top
printed 'libbase.so: not opened' 'late alone: 43'
