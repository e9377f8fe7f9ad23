# No file that sold writes replaces one that it reads, under any name. Only -o may be the root.
simple_closure
echo top >list
echo 'base renamed' >renames
lists=(--export-list list --rename-mapping-file renames)
fingerprint() { cksum in/* list renames; }
before=$(fingerprint)

# would_lose FLAG...
would_lose() {
  not sold in/main "${lists[@]}" "$@" 2>said
  grep -q 'would be lost' said || { cat said; fail "$* was not refused for replacing an input"; }
  expect "$before" "$(fingerprint)"
}
for input in in/main in/libbase.so list renames; do
  rm -f symbolic.json hard.json
  ln -s $input symbolic.json
  ln $input hard.json
  for name in symbolic.json hard.json; do
    would_lose -o out/main --report $name
    would_lose --dry-run --report $name
  done
  for name in $input "$PWD/out/../$input" symbolic.json hard.json; do
    would_lose -o out/main --depfile "$name"
    [[ $input == in/main ]] || would_lose -o "$name"
  done
done

# A stand-in's name is free if a dangling link has it, but not if an input does.
mkdir stubs
ln list stubs/libbase.so
not sold in/main -o out/main --export-list stubs/libbase.so --stub-dir stubs 2>said
expect top "$(cat stubs/libbase.so)"

refuses 'is given for two different files' in/main --depfile out/earlier
merge in/main -o out/main
ln out/main merged.json
not sold --check-only -i in/main -o out/main --report merged.json 2>said
grep -q 'is the merged file, and would be lost' said
