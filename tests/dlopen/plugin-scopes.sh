# A plugin binds at its dlopen: to what is global by then, in the order that the mode asks for.
library provider <<<'int provided(void) { return 1; }'
outside foreign <<<'int foreign(void) { return 2; }'
library user <<'C'
int provided(void), foreign(void);
int use(void) { return 10 * provided() + foreign(); }
C
for name in plain deep; do
  library $name <<'C'
int contested(void) { return 3; }
int ask(void) { return contested(); }
C
done
opener top -Wl,-z,lazy <<'C'
int provided(void);
int contested(void) { return 4; }
int top(void) {
  load("libuser.so", RTLD_NOW);
  load("libprovider.so", RTLD_NOW);
  load("libuser.so", RTLD_NOW);
  load("libprovider.so", RTLD_NOW | RTLD_GLOBAL);
  load("ext/libforeign.so", RTLD_NOW | RTLD_GLOBAL);
  call("with both global", load("libuser.so", RTLD_NOW), "use");
  call("the global scope first", load("libplain.so", RTLD_NOW), "ask");
#ifdef __GLIBC__
  call("its own closure first", load("libdeep.so", RTLD_NOW | RTLD_DEEPBIND), "ask");
  printf("a member's lazy call: %d\n", provided());
#endif
  return 0;
}
C
caller -Wl,--allow-shlib-undefined
plugins=(--add-plugin libuser.so --add-plugin libprovider.so --add-plugin libplain.so --add-plugin libdeep.so)
both_ways "${plugins[@]}"
both_ways "${plugins[@]}" --export=root
printed 'libuser.so: not opened' 'with both global: 12' 'the global scope first: 4'
is_musl || printed 'its own closure first: 3' "a member's lazy call: 1"

# A plugin stops before one that it is bound to, although that was opened first.
library provider <<C
$(announce provider)
int provided(void) { return 1; }
C
library user <<C
$(announce user)
int provided(void), foreign(void);
int use(void) { return 10 * provided() + foreign(); }
C
as_program "${plugins[@]}"
expect 'provider stops' "$(tail -1 got)"
