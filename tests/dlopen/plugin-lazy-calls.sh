# With RTLD_LAZY, a plugin opens although a function is missing, and finds it at the first call.
glibc_only lazy binding
library needy -Wl,-z,lazy <<C
$(announce needy)
double weigh(int count, double a, double b, double c, double d, double e, double f, double g, double h);
int absent(void);
int weighed(void) { return weigh(2, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5); }
int doomed(void) { return absent(); }
C
library scales <<'C'
double weigh(int count, double a, double b, double c, double d, double e, double f, double g, double h) {
  return count * (a + b + c + d + e + f + g + h);
}
C
opener top <<'C'
int top(void) {
  load("libneedy.so", RTLD_NOW);
  const char* error = last_part(dlerror());
  printf("error: %.*s\n", (int)strlen("libneedy.so: undefined symbol"), error);
  printf("error again: %d\n", dlerror() != NULL);
  void* needy = load("libneedy.so", RTLD_LAZY);
  load("libscales.so", RTLD_LAZY | RTLD_GLOBAL);
  call("the first call", needy, "weighed");
  call("the second", needy, "weighed");
  if (getenv("DOOMED")) call("doomed", needy, "doomed");
  return 0;
}
C
caller
both_ways --add-plugin libneedy.so --add-plugin libscales.so
printed 'error: libneedy.so: undefined symbol' 'the first call: 80'

status=0
DOOMED=1 run out/main >/dev/null 2>said || status=$?
expect 127 $status
grep -q 'libneedy.so: undefined symbol: absent' said
