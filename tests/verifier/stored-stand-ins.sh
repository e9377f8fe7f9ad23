# --check-only checks the stand-ins too, if it is told where they are.
simple_closure
for root in main libtop.so; do
  check() { sold --check-only -i in/$root -o out/$root --stub-dir out/for-$root; }
  merge in/$root -o out/$root --stub-dir out/for-$root
  check
  rm out/for-$root/libbase.so
  says 'libbase.so is missing' not check
  cp in/libbase.so out/for-$root/
  says 'the stand-in .*libbase.so: it (is not an empty library|does not lead to)' not check
done
