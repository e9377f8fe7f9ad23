# --check-only reads the other options from the manifest, which survives strip and names no folder.
need llvm-strip
mkdir extra
compile c extra/libadded.so -shared -fPIC <<<'int added(void) { return 1; }'
library kept <<<'int kept;'
library plugin <<<'int plugin;'
library top -lkept -ldl <<'C'
#include <dlfcn.h>
int added(void);
int top(void) { return added() + !dlopen("libplugin.so", RTLD_LAZY); }
C
echo top2 >list; echo 'top top2' >renames
merge "$PWD/in/libtop.so" -o merged.so --add-so "$PWD/extra/libadded.so" --add-plugin libplugin.so -e libkept \
  --export-list list --rename-mapping-file renames --soname libother.so --exclude-from-fini libadded --bind-functions
not grep -q "$PWD" merged.so
llvm-strip merged.so
before=$(cksum merged.so)
sold --check-only -i in/libtop.so -o merged.so -L extra
expect "$before" "$(cksum merged.so)"
if [[ $TARGET == "$HOST" ]]; then strip merged.so; sold --check-only -i in/libtop.so -o merged.so -L extra; fi
