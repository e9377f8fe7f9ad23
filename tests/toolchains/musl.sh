# musl starts libraries in another order, ignores versions, and has no IFUNC to enter the runtime by.
need musl-gcc
CC=(musl-gcc)
part() { library "$1" "${@:3}" <<<"$(announce "$1") $2"; }
part base '__thread int count = 3; const char* word = "word"; int base(void) { return count++; }'
part left '' -lbase; part right '' -lbase; part plugin 'int plugin(void) { return 20; }' -lright
part top 'void *dlopen(const char*, int), *dlsym(void*, const char*); int base(void);
  int top(void) { return base() + ((int (*)(void))dlsym(dlopen("libplugin.so", 2), "plugin"))(); }' -lleft -lright
for mode in -pie -no-pie; do
  program $mode -ltop -lbase <<<'#include <stdio.h>
    extern const char* word; __thread int own = 2; int top(void); int main(void) { fprintf(stdout, "%d %s %d\n", top(), word, own); }'
  merge in/main -o out/main --add-plugin libplugin.so; same
  caller $mode
  as_library top --add-plugin libplugin.so
done
many_libraries
caller "${PADDING[@]}"
refuses 'with musl they cannot be packed' in/main
