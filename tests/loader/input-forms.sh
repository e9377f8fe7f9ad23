# No section headers, no soname, a SysV hash table, packed relocations, and patchelf's work.
need llvm-objcopy patchelf
part() { library "$1" "${@:2}" <<<"static const char* volatile text[] = {\"a\", \"b\"}; int $1(void) { return *text[1]; }"; }
part bare; part sysv -Wl,--hash-style=sysv; part packed -fuse-ld=bfd -Wl,-z,pack-relative-relocs; part edited
compile c in/libnameless.so -shared -fPIC <<<'int nameless(void) { return 1; }'
library empty </dev/null
library top -lbare -lsysv -lpacked -lnameless -ledited -lempty <<<'int bare(void), sysv(void), packed(void), nameless(void), edited(void);
  int top(void) { return bare() + sysv() + packed() + nameless() + edited(); }'
caller
llvm-objcopy --strip-sections in/libbare.so
patchelf --set-rpath '$ORIGIN:/a/much/longer/run/path' in/libedited.so
patchelf --set-rpath '$ORIGIN:/a/much/longer/run/path' in/main
both_ways
