library base <<'C'
const char big[1 << 22] = {1};
int base(void) { return big[0]; }
C
top_calls_base
caller

# The same bytes from any folder, under any name, with any number of threads; and its own build id.
mkdir elsewhere; cp -r in elsewhere/
merge in/main -o one --threads 1
(cd elsewhere; merge "$PWD/in/main" -o ../two --threads 5)
cmp one two
id() { readelf -n "$1" | grep 'Build ID'; }
merge in/main -o two --export=root
[[ $(id one) != "$(id in/main)" && $(id one) != "$(id two)" ]]

chmod 4750 in/main; merge in/main -o one; expect 750 "$(stat -c %a one)"
merge in/main -o /dev/null; [[ -c /dev/null ]]
sold in/main -o /dev/stdout | cmp one -
not sold in/main -o /dev/full 2>said; grep -q 'No space left' said
not sold in/main -o absent/main 2>said; grep -q 'absent/main: cannot write' said
not sold in/main -o in/libbase.so 2>said; grep -q 'would be lost' said
(ulimit -f 1024; refuses 'out/earlier: cannot write: File too large' in/main)
expect earlier "$(ls -A out)"

# An export list that never arrives holds the merge still, for it to be interrupted.
mkfifo list
for signal in TERM KILL; do
  "$SOLD" in/main -o out/earlier --export-list list &
  exec 3>list
  kill -$signal $!; not wait $!
  exec 3>&-
  expect earlier "$(ls -A out)"; expect earlier "$(cat out/earlier)"
done

merge in/libtop.so -o in/libtop.so
rm in/libbase.so
expect 'top: 1' "$(in/main)"
