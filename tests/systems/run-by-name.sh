# Run as "ld.so program", older loaders leave the stack off by 8. Constructors need it aligned.
for loader in 2.17 2.28; do
  under $loader
  library top <<'C'
#include <stdio.h>
__attribute__((constructor)) static void start(int argc) { printf("constructor: %.2f\n", argc * 1.5); }
int top(void) { return 1; }
C
  caller
  merge in/main -o out/main
  for options in '' --inhibit-cache; do
    RUN=("${RUN_BY_NAME[@]}" ${options:+"$options"})
    same
  done
done
