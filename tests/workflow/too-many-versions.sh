# Version indices have 15 bits.
for part in a b; do
  seq -f "$part%g {};" 16500 >$part.map
  library $part -fuse-ld=gold -Wl,--version-script=$part.map <<<'int x;'
done
library top -la -lb </dev/null
refuses 'symbol versions; ELF numbers at most 32767' in/libtop.so
