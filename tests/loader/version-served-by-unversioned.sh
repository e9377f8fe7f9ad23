# An unversioned definition after libc's still serves a version that libc lacks, inside the merge
# and out; and a host overrides a protected definition for everyone but its owner.
echo 'V { global: getpagesize; guarded; };' >v.map
library versioned -Wl,--version-script=v.map -fno-builtin <<<'int getpagesize(void) { return 1; } __attribute__((visibility("protected"))) int guarded(void) { return 1; }'
library kept -lversioned <<<'int getpagesize(void); int kept(void) { return getpagesize(); }'
library plain -fno-builtin <<<'int getpagesize(void) { return 2; }'
library top -lplain -lkept -lversioned <<<'int kept(void), guarded(void); int top(void) { return kept() * 10 + guarded(); }'
program -ltop -rdynamic <<<'int printf(const char*, ...), top(void); int guarded(void) { return 7; } int main(void) { printf("%d\n", top()); }'
cp in/libkept.so in/libversioned.so out/
both_ways -e libkept
as_library top
expect 27 "$(cat got)"
