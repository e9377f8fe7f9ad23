# No section headers, no soname, a SysV hash table, packed relocations, and patchelf's work.
need llvm-objcopy patchelf
part() {
  library "$1" "${@:2}" <<C
#include <stdio.h>
static const char* volatile words[] = {"unused", "relocated"};
void $1(void) { printf("$1: %s\n", words[1]); }
C
}
part bare
part sysv -Wl,--hash-style=sysv
part edited
# The older loaders do not know DT_RELR.
if is_musl || is_glibc_before 2.36; then part packed; else part packed -fuse-ld=bfd -Wl,-z,pack-relative-relocs; fi
compile c in/libnameless.so -shared -fPIC <<<'int nameless(void) { return 1; }'
library empty </dev/null
library top -lbare -lsysv -lpacked -lnameless -ledited -lempty <<'C'
void bare(void), sysv(void), packed(void), edited(void);
int nameless(void);
int top(void) {
  bare();
  sysv();
  packed();
  edited();
  return nameless();
}
C
caller
llvm-objcopy --strip-sections in/libbare.so
patchelf --set-rpath '$ORIGIN:/a/much/longer/run/path' in/libedited.so
patchelf --set-rpath '$ORIGIN:/a/much/longer/run/path' in/main
both_ways
