# A member's dlopen searches that member's run path, and $ORIGIN there is that member's folder.
glibc_only run path for each caller of dlopen
mkdir -p in/lib/mods in/mods out/lib
module() { compile c "in/$1" -shared -fPIC <<<"int which(void) { return $2; }"; }
module mods/libboth.so 1
module mods/libroots.so 1
module lib/mods/libboth.so 2
module lib/mods/libspelled.so 3
cp -r in/mods out/
cp -r in/lib/mods out/lib/
opener base '-Wl,--enable-new-dtags,-rpath,$ORIGIN/mods' <<'C'
int base(void) {
  call("in both folders", load("libboth.so", RTLD_NOW), "which");
  call("with $ORIGIN", load("$ORIGIN/mods/libspelled.so", RTLD_NOW), "which");
  load("libroots.so", RTLD_NOW);
  return 42;
}
C
opener top -lbase '-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib:$ORIGIN/mods' <<'C'
int base(void);
int top(void) {
  const int result = base();
  call("from the root", load("libroots.so", RTLD_NOW), "which");
  return result;
}
C
mv in/libbase.so in/lib/
caller -Wl,-rpath-link,in/lib
both_ways
printed 'in both folders: 2' 'with $ORIGIN: 3' 'libroots.so: not opened' 'from the root: 1'
