# Make merges again when an input changes, however the output and the inputs are spelled.
need make
simple_closure
cat >Makefile <<'MAKE'
include rules.d
%:: ; @echo merging again
MAKE

# rebuilds OUTPUT ROOT: Make is content after a merge, and no longer once a member is newer.
rebuilds() {
  merge "$2" -o "$1" --depfile rules.d
  find . -exec touch -h {} +
  touch -- "$1"
  make -q -- "$1" || fail "$1 is stale at once"
  touch -d '1 minute' -- "${2%/*}/libbase.so"
  local status=0
  make -q -- "$1" 2>/dev/null || status=$?
  expect 1 $status
}
rebuilds out/main in/main
rebuilds ./out/../out/main in/main
rebuilds "$PWD/out/main" in/main
for name in 'a b' 'a#b' 'a$b' 'a:b' 'a%b' 'a;b' 'a*b' 'a[b]' 'a|b' "a'b" 'a&' 'é'; do
  cp -r in "$name"
  rebuilds "out/$name" "$name/main"
done
cp -r in a=b
rebuilds out/main a=b/main

for name in $'a\nb' $'a\tb' 'a\b'; do
  cp -r in "$name"
  refuses '--depfile cannot name' "$name/main" --depfile rules.d
done
