# DT_RPATH is inherited and DT_RUNPATH is not; LD_LIBRARY_PATH comes between them.
for where in rpath environment runpath; do
  mkdir -p in/$where
  compile c in/$where/libbase.so -shared -fPIC -Wl,-soname,libbase.so <<<"int base(void) { return sizeof \"$where\"; }"
done
need patchelf
library top -Lin/rpath -lbase <<<'int base(void); int top(void) { return base(); }'
caller -Wl,--allow-shlib-undefined
try() { expect "$1" "$(run in/main)"; merge in/main -o out/main; expect "$1" "$(run out/main)"; }
patchelf --remove-rpath in/libtop.so
patchelf --force-rpath --set-rpath '$ORIGIN:${ORIGIN}/rpath' in/main
try 6
LD_LIBRARY_PATH=in/environment try 6
patchelf --set-rpath '$ORIGIN/runpath' in/libtop.so
try 8
LD_LIBRARY_PATH=in/environment try 12
merge in/main -o out/main -L in/environment; expect 12 "$(run out/main)"

# A program's $ORIGIN follows links, and one inode is one library.
mkdir elsewhere; ln -s ../in/main elsewhere/main
ln -s libtop.so in/libalias.so
patchelf --add-needed libalias.so in/main
says 'would merge 2 libraries' sold elsewhere/main --dry-run
