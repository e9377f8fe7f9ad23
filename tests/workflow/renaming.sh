simple_closure
printf 'base\tbase_v2\r\ntop top_v2\r\n' >names
merge in/libtop.so -o out/libtop.so --rename-mapping-file names
compile c out/main out/libtop.so -Dtop=top_v2 <<<"$CALLER"
expect 'top: 42' "$(out/main)"
never_says ' (base|top)$' nm -D out/libtop.so

for name in base top; do "$(dirname "$SOLD")/renamer" in/lib$name.so --output out/lib$name.so --rename-mapping-file names --check-output; done
says 'U base_v2' nm -D out/libtop.so
says 'NEEDED.*libbase.so' readelf -d out/libtop.so
expect 'top: 42' "$(out/main)"

printf 'base same\n\ntop same\n' >names
refuses 'collide on same' in/libtop.so --rename-mapping-file names
grep -q 'names:1: base same' said; grep -q 'names:3: top same' said
echo 'base top' >names; refuses 'names:1: .*collides' in/libtop.so --rename-mapping-file names
echo 'base' >names; refuses 'names:1: expected an old name and a new one' in/libtop.so --rename-mapping-file names
