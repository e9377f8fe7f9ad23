# CET and BTI hold for the output only if they do for every member.
for TARGET in x86_64 aarch64; do
  need "$TARGET-linux-gnu-gcc"
  [[ $TARGET == "$HOST" ]] || need "qemu-$TARGET"
  CC=("$TARGET-linux-gnu-gcc") RUN=() SEARCH=() mark=IBT flags=(-fcf-protection '-Wl,-z,ibt,-z,shstk')
  [[ $TARGET == "$HOST" ]] || RUN=("qemu-$TARGET" -L "/usr/$TARGET-linux-gnu") SEARCH=(-L "/usr/$TARGET-linux-gnu/lib")
  [[ $TARGET == x86_64 ]] || mark='BTI, PAC' flags=(-mbranch-protection=standard)
  # Debian's start files have no landing pads, so these do without them. qemu enforces BTI.
  flags+=(-nostartfiles)
  library base "${flags[@]}" <<'C'
#include <unistd.h>
__attribute__((constructor)) static void start(void) { getpid(); }
int base(void) { return getpid() > 0; }
C
  compile c in/padding.so -shared "${flags[@]}" <<<'int pad = 1;'
  copy_padding 40
  top_calls_base "${flags[@]}" "${PADDING[@]}"
  program "${flags[@]}" -ltop <<'C'
#include <stdio.h>
#include <stdlib.h>
int top(void);
__attribute__((force_align_arg_pointer)) void _start(void) {
  printf("top: %d\n", top());
  exit(0);
}
C
  as_program; says "$mark" readelf -n out/main
  as_library top; says "$mark" readelf -n out/libtop.so
  library base <<<'int base(void) { return 1; }'
  as_library top; never_says "$mark" readelf -n out/libtop.so
done
