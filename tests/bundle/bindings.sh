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

# libnear and libfar both have the marker of version V1. In one file, libtop and libmid name libfar
# first, which changes nothing that anyone asks for.
rm tree/*.so
echo 'V1 { global: *; };' >v1.map
library far -Wl,--version-script=v1.map <<<'int far(void) { return 1; }'
library near -Wl,--version-script=v1.map <<<'int near(void) { return 2; }'
library side -lnear <<<'int near(void); int side(void) { return near(); }'
library mid -lfar <<<'int far(void); int mid(void) { return far(); }'
library top -lside -lmid <<<'int side(void), mid(void); int top(void) { return side() + mid(); }'
for module in a.so b.so; do root $module -ltop <<<'int top(void); int run(void) { return top(); }'; done
root c.so -lside <<<'int run(void) { return 0; }'
root d.so -lfar <<<'int run(void) { return 0; }'
root e.so -lnear <<<'int run(void) { return 0; }'
bundle
same_in out/tree a.so
printed 'run: 3'
