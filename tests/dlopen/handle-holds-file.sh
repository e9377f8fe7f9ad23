# A member that opens itself stays loaded after the host has closed the root.
glibc_only dlclose
opener base <<C
$(announce base)
static int still_here(void) { return 42; }
void* pin(void) {
  dlopen("libbase.so", RTLD_NOW);
  return still_here;
}
C
library top -lbase </dev/null
program -include "$TESTS/opener.h" -ldl <<'C'
int main(void) {
  void* top = load("libtop.so", RTLD_NOW);
  void* (*pin)(void) = dlsym(top, "pin");
  int (*still_here)(void) = pin();
  dlclose(top);
  printf("after dlclose: %d\n", still_here());
}
C
as_library top
printed 'after dlclose: 42'
