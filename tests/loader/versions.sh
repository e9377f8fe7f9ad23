# Versioned, unversioned and dlsym lookups each get their old answer, inside the merge and out.
library base <<<'int level(void) { return 0; }'
library old -lbase <<<'int level(void); int old(void) { return level(); }'
library outside -lbase <<<'int level(void); int outside(void) { return level(); }'
two_levels base 'local: *;'
echo 'W { global: level; };' >rival.map
library rival -Wl,--version-script=rival.map <<<'int level(void) { return 3; }'
library fan -lrival <<<'int level(void); int fan(void) { return level(); }'
library plain <<<'int level(void) { return 4; }'
library last -lplain <<<'int last;'
library top -lold -lbase -lfan -llast <<<'int old(void), level(void), fan(void); int top(void) { return old() * 100 + level() * 10 + fan(); }'
patchelf --remove-needed libbase.so in/liboutside.so 2>/dev/null || skip "patchelf is not installed"
program -ltop -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int top(void);
static int call(void* function) { return ((int (*)(void))function)(); }
int main(void) {
  printf("%d %d %d %d %d\n", top(), call(dlsym(RTLD_DEFAULT, "level")), call(dlvsym(RTLD_DEFAULT, "level", "V1")),
         call(dlvsym(RTLD_DEFAULT, "level", "W")), call(dlsym(dlopen("liboutside.so", RTLD_NOW), "outside")));
}
C
cp in/liboutside.so out/
both_ways -e liboutside.so
expect '123 2 1 3 1' "$(cat got)"
