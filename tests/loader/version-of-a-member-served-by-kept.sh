# The reference wants a member's version, and a kept library without versions answers it.
glibc_only symbol versions
echo 'V { global: getpagesize; };' >v.map
library versioned -Wl,--version-script=v.map -fno-builtin <<<'int getpagesize(void) { return 1; }'
library user -lversioned <<'C'
int getpagesize(void);
int user(void) { return getpagesize(); }
C
library kept -fno-builtin <<<'int getpagesize(void) { return 2; }'
library top -luser -lkept <<'C'
int user(void);
int top(void) { return user(); }
C
caller
cp in/libkept.so out/
both_ways -e libkept
printed 'top: 2'
compile c out/client out/libtop.so -Wl,-rpath-link,out <<<'int main(void) {}'
