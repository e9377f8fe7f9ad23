# It runs where the system's C library is an old glibc, or musl.
only_on x86_64
old=${SOLD_LOADERS:-$TESTS/../build-loaders}/2.17/x86_64-conda-linux-gnu/sysroot
[[ -d $old ]] || skip "glibc 2.17 has not been fetched; run scripts/fetch-loaders"
need musl-gcc
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
job() { "${X[@]}" :memory: 'select sqrt(1764), upper(hex(zeroblob(2)))' 2>/dev/null; }
installed sqlite3 --standalone
X=(jailed /bin/sqlite3)
job | diff want -
cp -a "$old/lib64" out/
mkdir out/etc
ldconfig -r out /lib64
job | diff want -
rm -r out/lib64 out/etc
mkdir out/lib
for name in ld-musl-x86_64.so.1 libc.so.6 libm.so.6; do cp -L /lib/ld-musl-x86_64.so.1 out/lib/$name; done
job | diff want -
