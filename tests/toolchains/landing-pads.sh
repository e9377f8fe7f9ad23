# CET and BTI hold for the output only if they do for every member.
for TARGET in x86_64 aarch64; do
  need "$TARGET-linux-gnu-gcc"
  [[ $TARGET == "$HOST" ]] || need "qemu-$TARGET"
  CC=("$TARGET-linux-gnu-gcc") RUN=() SEARCH=() mark=IBT flags=(-fcf-protection '-Wl,-z,ibt,-z,shstk')
  [[ $TARGET == "$HOST" ]] || RUN=("qemu-$TARGET" -L "/usr/$TARGET-linux-gnu") SEARCH=(-L "/usr/$TARGET-linux-gnu/lib")
  [[ $TARGET == x86_64 ]] || mark='BTI, PAC' flags=(-mbranch-protection=standard)
  # Debian's start files have no landing pads, so these do without them. qemu enforces BTI.
  library base "${flags[@]}" -nostartfiles <<<'int getpid(void); __attribute__((constructor)) static void start(void) { getpid(); } int base(void) { return getpid() > 0; }'
  compile c in/padding.so -shared "${flags[@]}" -nostartfiles <<<'int pad = 1;'
  copy_padding
  library top "${flags[@]}" -nostartfiles -lbase "${PADDING[@]}" <<<'int base(void); int top(void) { return base(); }'
  program "${flags[@]}" -nostartfiles -ltop <<<'int puts(const char*), top(void); void exit(int); __attribute__((force_align_arg_pointer)) void _start(void) { puts(top() ? "yes" : "no"); exit(0); }'
  as_program; says "$mark" readelf -n out/main
  as_library top; says "$mark" readelf -n out/libtop.so
  library base <<<'int base(void) { return 1; }'
  as_library top; never_says "$mark" readelf -n out/libtop.so
done
