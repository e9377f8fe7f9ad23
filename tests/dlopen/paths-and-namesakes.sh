# A path opens the file that it names, and never a member that only shares its last part.
mkdir in/one in/two ext
module() {
  compile c "$1" -shared -fPIC "${@:3}" <<C
static int count;
int which(void) { return $2 + count++; }
C
}
opener top <<'C'
int top(void) {
  call("two", load("in/two/core.so", RTLD_NOW), "which");
  call("one", load("in/one/core.so", RTLD_NOW), "which");
  call("two again", load("./in/two//core.so", RTLD_NOW), "which");
  call("another file", load("ext/core.so", RTLD_NOW), "which");
  return !load("in/three/core.so", RTLD_NOW);
}
C
caller
plugins=(--add-plugin in/one/core.so --add-plugin in/two/core.so)
for build_id in sha1 none; do
  module in/one/core.so 100 -Wl,--build-id=$build_id
  module in/two/core.so 200 -Wl,--build-id=$build_id
  module ext/core.so 300 -Wl,--build-id=$build_id
  both_ways "${plugins[@]}"
  printed 'one: 100' 'two again: 201' 'another file: 300' 'top: 1'
  # With the originals in place, they are recognised and not loaded.
  run out/main | diff want -
  if ! is_musl; then never_loads 'in/(one|two)' run out/main; fi
done

# What else lies in a folder makes no difference to the output.
ln -s core.so in/one/unrelated.so
merge in/libtop.so -o out/again.so "${plugins[@]}"
cmp out/libtop.so out/again.so

# A file that has been replaced since the merge is the loader's.
module in/one/core.so 400
says '^one: 400$' run out/main
