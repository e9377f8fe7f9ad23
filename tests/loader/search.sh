# DT_RPATH is inherited and DT_RUNPATH is not; LD_LIBRARY_PATH comes between them. Under musl,
# LD_LIBRARY_PATH comes before both.
need patchelf
for where in rpath environment runpath; do
  mkdir -p in/$where
  compile c in/$where/libbase.so -shared -fPIC -Wl,-soname,libbase.so <<<"const char* where(void) { return \"$where\"; }"
done
library top -Lin/rpath -lbase <<'C'
#include <stdio.h>
const char* where(void);
int top(void) { return printf("found by: %s\n", where()) < 0; }
C
caller -Wl,--allow-shlib-undefined
found_by() {
  as_program
  printed "found by: $1"
}
patchelf --remove-rpath in/libtop.so
patchelf --force-rpath --set-rpath '$ORIGIN:${ORIGIN}/rpath' in/main
found_by rpath
LD_LIBRARY_PATH=in/environment found_by "$(is_musl && echo environment || echo rpath)"
patchelf --set-rpath '$ORIGIN/runpath' in/libtop.so
found_by runpath
LD_LIBRARY_PATH=in/environment found_by environment
merge in/main -o out/main -L in/environment
says 'found by: environment' run out/main

# A program's $ORIGIN follows links, and one inode is one library.
mkdir elsewhere; ln -s ../in/main elsewhere/main
ln -s libtop.so in/libalias.so
patchelf --add-needed libalias.so in/main
says 'would merge 2 libraries' sold elsewhere/main --dry-run
