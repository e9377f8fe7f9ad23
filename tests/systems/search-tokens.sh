# $LIB has the one value that the target's loader gives it, and tokens work in LD_LIBRARY_PATH.
need patchelf
for folder in lib lib64 "lib/$TARGET-linux-gnu" extra; do
  mkdir -p "in/$folder"
  compile c "in/$folder/libtop.so" -shared -fPIC <<C
#include <stdio.h>
int top(void) { return puts("found in: $folder") < 0; }
C
done
caller -Lin/lib
patchelf --set-rpath '$ORIGIN/$LIB' in/main
as_program
LD_LIBRARY_PATH='$ORIGIN/extra' as_program
printed 'found in: extra'
patchelf --remove-rpath in/main
LD_LIBRARY_PATH='${ORIGIN}/${LIB}' as_program

# In a library's case, $ORIGIN there would be the folder of a program that sold cannot know.
LD_LIBRARY_PATH='$ORIGIN/extra' warns 'LD_LIBRARY_PATH has \$ORIGIN/extra, which was not searched' \
  in/lib/libtop.so -o out/libtop.so

under 2.17
caller -Lin/lib
patchelf --set-rpath '$ORIGIN/$LIB' in/main
says 'libtop.so => .*in/lib64/libtop.so' "$SOLD" in/main --dry-run --sysroot "$SYSROOT"
