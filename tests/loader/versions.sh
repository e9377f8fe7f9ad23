# Versioned, unversioned and dlsym lookups each get their old answer, inside the merge and out.
glibc_only symbol versions
need patchelf
# user NAME FLAG...: a library whose function NAME returns the level that it is bound to.
user() {
  library "$@" <<C
int level(void);
int $1(void) { return level(); }
C
}
library base <<<'int level(void) { return 0; }'
user unversioned -lbase
user outside -lbase
patchelf --remove-needed libbase.so in/liboutside.so
two_levels base 'local: *;'
echo 'W { global: level; };' >rival.map
library rival -Wl,--version-script=rival.map <<<'int level(void) { return 3; }'
user wants_w -lrival
library plain <<<'int level(void) { return 4; }'
library last -lplain <<<'int last;'
user top -lunversioned -lbase -lwants_w -llast
program -ltop -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
static void show(const char* label, int (*function)(void)) { printf("%s: %d\n", label, function()); }
int main(void) {
  show("reference to V2", dlsym(RTLD_DEFAULT, "top"));
  show("reference to W", dlsym(RTLD_DEFAULT, "wants_w"));
  show("unversioned reference", dlsym(RTLD_DEFAULT, "unversioned"));
  show("unversioned outside", dlsym(dlopen("liboutside.so", RTLD_NOW), "outside"));
  show("dlsym", dlsym(RTLD_DEFAULT, "level"));
  show("dlvsym of V1", dlvsym(RTLD_DEFAULT, "level", "V1"));
  show("dlvsym of W", dlvsym(RTLD_DEFAULT, "level", "W"));
}
C
cp in/liboutside.so out/
both_ways -e liboutside.so
printed 'reference to V2: 2' 'reference to W: 3' 'unversioned reference: 1' 'unversioned outside: 1' \
  'dlsym: 2' 'dlvsym of V1: 1' 'dlvsym of W: 3'
