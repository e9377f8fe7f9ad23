# Each gate fails a merge, and a later check, with its cause.
library base <<'C'
#include <sys/random.h>
int base(void) {
  char byte;
  return getrandom(&byte, 1, 0);
}
C
top_calls_base
library=(in/libtop.so -o out/libtop.so)
# gate CAUSE FLAG FAILING PASSING
gate() {
  refuses "$1" in/libtop.so "$2" "$3" --report report.json
  [[ ! -e report.json ]]
  merge "${library[@]}" "$2" "$4"
  sold --check-only "${library[@]}" "$2" "$4"
  not sold --check-only "${library[@]}" "$2" "$3" 2>said
  grep -qE "$1" said
}
gate 'libbase.so needs getrandom@GLIBC_2.25' --max-glibc 2.24 2.25
gate 'libbase.so needs getrandom@GLIBC_2.25' --max-glibc 2.9 2.100
size=$(stat -c %s out/libtop.so)
gate "$size bytes" --max-size $((size - 1)) "$size"
gate 'limit: +1536 bytes' --max-size 1.5K 1G
gate 'limit: +2000 bytes' --max-size 2kB 500MiB
not sold --dry-run in/libtop.so --max-glibc 2.24

refuses "takes a size .*'big'" in/libtop.so --max-size big
refuses "takes a release .*'28'" in/libtop.so --max-glibc 28
refuses 'use --check-only' --list out/libtop.so --max-size 1

library base -Wl,-z,pack-relative-relocs <<<'#include <stdio.h>
void* pointer = &pointer;
int base(void) { return puts(""); }'
if readelf -V in/libbase.so | grep -q DT_RELR; then refuses 'libbase.so needs GLIBC_ABI_DT_RELR' in/libtop.so --max-glibc 2.35; fi
