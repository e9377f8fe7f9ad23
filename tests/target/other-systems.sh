# --runs-on fails for another C library, another machine and a glibc that is too old. A standalone
# program needs none of the first and the last.
# shellcheck source=tests/target/common.bash
. "$TESTS/target/common.bash"
only_on x86_64
need musl-gcc aarch64-linux-gnu-gcc
old=${SOLD_LOADERS:-$TESTS/../build-loaders}/2.17/x86_64-conda-linux-gnu/sysroot
[[ -d $old ]] || skip "glibc '2.17' has not been fetched; run scripts/fetch-loaders"
mkdir empty
(LOADER=musl system alpine)
(TARGET=aarch64 system arm)
cp -r alpine compat
ln -s /lib/ld-musl-x86_64.so.1 compat/lib64/ld-linux-x86-64.so.2
simple_closure

for root in main libtop.so; do
  merge in/$root -o out/$root --runs-on /
  refuses 'it has: *musl on x86_64' in/$root --runs-on alpine
  refuses 'it has: *glibc on aarch64' in/$root --runs-on arm
  grep -q 'hint: *build it for that system' said
  refuses 'is not the loader of glibc' in/$root --runs-on compat
done
refuses 'hint: .*--standalone' in/main --runs-on compat
refuses 'missing: *GLIBC_2.34' in/main --runs-on "$old"
grep -q 'hint: .*--standalone' said
refuses 'it lacks /lib64/ld-linux-x86-64.so.2' in/main --runs-on empty
as_program --standalone --runs-on "$old" --runs-on empty --runs-on alpine --runs-on compat
refuses 'for another machine than x86_64' in/main --standalone --runs-on arm
