# Two bundles with different releases of one library share a process, and with the system's too.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
runner
for release in 1 2 3; do
  library base <<<"int base(void) { return $release; }"
  for name in a b; do root $name.so -lbase <<<'int base(void); int run(void) { return base(); }'; done
  merge --bundle tree -o out/$release
done
run tree/bin/main out/1/a.so out/2/a.so tree/a.so out/1/b.so out/2/b.so >got
expect '1 2 3 1 2' "$(cut -d' ' -f2 got | xargs)"
