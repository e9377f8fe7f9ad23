# An outside file that names a public member gets the merged one, even with a copy on its run path.
glibc_only list of a file\'s names
echo 'S1 { global: next; local: *; };' >state.map
library state -Wl,--version-script=state.map <<C
$(announce state)
static int count;
int next(void) { return ++count; }
C
outside late -lstate <<'C'
int next(void);
int by_reference(void) { return next(); }
int by_dlopen(void) {
  int (*found)(void) = dlsym(dlopen("libstate.so", RTLD_NOW), "next");
  return found();
}
C
cp in/libstate.so ext/
opener top -lstate <<'C'
int next(void);
int top(void) {
  next();
  void* late = load("ext/liblate.so", RTLD_NOW);
  call("its reference", late, "by_reference");
  call("its dlopen", late, "by_dlopen");
  call("through its handle", late, "next");
  return next();
}
C
caller
both_ways
printed 'its dlopen: 3' 'top: 5'
printf '%s\n' top next >list
both_ways --export-list list

# A merged file that is merged again passes its members' names on.
mkdir inner
merge in/libtop.so -o inner/libtop.so
cp in/main inner/
merge inner/main -o out/main
same

copies_with() {
  merge in/main -o out/main "$@"
  run out/main | grep -c 'state starts'
}
expect 1 "$(copies_with)"
expect 2 "$(copies_with --no-member-names)"
expect 2 "$(copies_with --export=root)"
