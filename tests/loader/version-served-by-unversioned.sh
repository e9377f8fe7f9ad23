# An unversioned definition after libc's still serves a version that libc lacks, inside the merge
# and out; and a host overrides a protected definition for everyone but its owner.
glibc_only symbol versions
echo 'V { global: getpagesize; guarded; };' >v.map
library versioned -Wl,--version-script=v.map -fno-builtin <<'C'
const char* getpagesize(void) { return "libversioned"; }
__attribute__((visibility("protected"))) const char* guarded(void) { return "libversioned"; }
C
library kept -lversioned <<'C'
const char* getpagesize(void);
const char* kept(void) { return getpagesize(); }
C
library plain -fno-builtin <<<'const char* getpagesize(void) { return "libplain"; }'
library top -lplain -lkept -lversioned <<'C'
#include <stdio.h>
const char *kept(void), *guarded(void);
void top(void) { printf("libkept gets: %s\nguarded: %s\n", kept(), guarded()); }
C
program -ltop -rdynamic <<'C'
void top(void);
const char* guarded(void) { return "host"; }
int main(void) { top(); }
C
cp in/libkept.so in/libversioned.so out/
both_ways -e libkept
as_library top
printed 'libkept gets: libplain' 'guarded: host'

# An outside file may ask for that version too, though nothing in the closure does.
outside client -fno-builtin -lversioned <<'C'
const char* getpagesize(void);
const char* client(void) { return getpagesize(); }
C
library top -lplain -lversioned <<<'int top;'
program -ltop -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  void* handle = dlopen("ext/libclient.so", RTLD_NOW);
  if (!handle) return puts(dlerror());
  const char* (*client)(void) = dlsym(handle, "client");
  printf("libclient gets: %s\n", client());
}
C
both_ways
printed 'libclient gets: libplain'
