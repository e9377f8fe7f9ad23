# The reference wants a member's version, and a kept library without versions answers it.
echo 'V { global: getpagesize; };' >v.map
library versioned -Wl,--version-script=v.map -fno-builtin <<<'int getpagesize(void) { return 1; }'
library user -lversioned <<<'int getpagesize(void); int user(void) { return getpagesize(); }'
library kept -fno-builtin <<<'int getpagesize(void) { return 2; }'
library top -luser -lkept <<<'int user(void); int top(void) { return user(); }'
caller
cp in/libkept.so out/
both_ways -e libkept
expect 2 "$(cat got)"
compile c out/client out/libtop.so -Wl,-rpath-link,out <<<'int main(void) {}'
