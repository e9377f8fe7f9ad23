# A vendor-neutral library that leads to drivers is carried, and the host's own wins if it has one.
[[ $TARGET == "$HOST" ]] || skip "it needs a root folder of its own"
glibc_only "way to be given a carried library"
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
# va FILE TEXT [FLAG...]
va() { compile c "$1" -shared -fPIC -Wl,-soname,libva.so.2 "${@:3}" <<<"const char* va(void) { return \"$2\"; }"; }
library helper <<<'int helper;'
va in/libva.so.2 carried -lhelper
program -l:libva.so.2 <<'C'
#include <stdio.h>
const char* va(void);
int main(void) { puts(va()); }
C
never_says 'libraries:' standalone
says ' libva.so.2 \(fallback\)$' sold --list out/main
sold --check-only in/main -o out/main
mkdir empty
standalone --runs-on empty
mv in away
expect carried "$(jailed /main)"

mkdir out/drivers out/etc
va out/drivers/libva.so.2 "the host's"
expect "the host's" "$(LD_LIBRARY_PATH=/drivers jailed /main)"
ldconfig -r out /drivers
expect "the host's" "$(jailed /main)"
rm -r out/etc
mv away in
mkdir out/usr
mv out/drivers out/usr/lib
ln -s lib out/usr/lib64
expect "the host's" "$(jailed /main)"
rm -r out/usr

says 'libraries: libva.so.2' standalone -e libva
not jailed /main
