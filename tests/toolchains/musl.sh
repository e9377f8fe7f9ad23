# musl starts libraries in another order, and has no IFUNC to enter the runtime by.
under musl
part() { library "$@" <<<"$(announce "$1")"$'\n'"$(cat)"; }
part base <<'C'
__thread int count = 3;
const char* word = "word";
int base(void) { return count++; }
C
part left -lbase </dev/null
part right -lbase </dev/null
part plugin -lright <<<'int plugin(void) { return 20; }'
part top -lleft -lright <<'C'
#include <dlfcn.h>
int base(void);
int top(void) {
  int (*plugin)(void) = dlsym(dlopen("libplugin.so", RTLD_NOW), "plugin");
  return base() + plugin();
}
C
for mode in -pie -no-pie; do
  program $mode -ltop -lbase <<'C'
#include <stdio.h>
extern const char* word;
__thread int own = 2;
int top(void);
int main(void) { fprintf(stdout, "top: %d\nword: %s\nown: %d\n", top(), word, own); }
C
  as_program --add-plugin libplugin.so
  caller $mode
  as_library top --add-plugin libplugin.so
done
many_libraries 40
caller "${PADDING[@]}"
refuses 'with musl they cannot be packed' in/main

# musl has no spare static TLS, so an unopened plugin's would keep the whole file from opening.
library eager -ftls-model=initial-exec <<'C'
static __thread int count;
int eager(void) { return ++count; }
C
opener top <<<'int top(void) { return !load("libeager.so", RTLD_NOW); }'
warns 'musl has no static TLS' in/libtop.so -o out/libtop.so --add-plugin libeager.so
