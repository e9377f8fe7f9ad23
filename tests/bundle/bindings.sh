# Libraries share a file unless that would change which definition wins, or which starts first.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
in_any_order_before_2_35
# The order of lookup is a.so, libshared, libown, libbelow. With libshared and libbelow in one file,
# libbelow would come before libown.
modules() {
  library shared -lbelow <<<'int shared(void) { return 0; }'
  root a.so -lshared -lown <<<'int which(void); int run(void) { return which(); }'
  root b.so -lshared <<<'int which(void); int run(void) { return which(); }'
  root c.so -lown <<<'int run(void) { return 0; }'
}
runner
library below <<<'int which(void) { return 1; }'
library own <<<'int other(void) { return 2; }'
modules
bundle
same_in out/tree a.so b.so
expect 'libown libshared' "$(libraries_in out/tree)"

library own <<<'int which(void) { return 2; }'
modules
bundle
same_in out/tree a.so
printed 'run: 2'
same_in out/tree b.so
printed 'run: 1'
expect 'libbelow libown libshared' "$(libraries_in out/tree)"

# Merged into the module, libfirst would start after libsecond.
rm tree/*.so
announce first | library first
announce second | library second
root a.so -lsecond -lfirst <<<'int run(void) { return 0; }'
root b.so -lfirst -lsecond <<<'int run(void) { return 0; }'
root c.so -lsecond <<<'int run(void) { return 0; }'
bundle
for module in a.so b.so; do same_in out/tree $module; done
