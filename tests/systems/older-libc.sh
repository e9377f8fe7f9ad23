# A C library that lacks a needed version is an error in a sysroot, and a warning otherwise.
simple_closure
library base -fuse-ld=bfd -Wl,-z,pack-relative-relocs <<'C'
#include <unistd.h>
static int number;
int* pointer = &number;
int base(void) { return getpid(); }
C
says '^needs glibc 2\.36, GLIBC_ABI_DT_RELR$' sold in/libtop.so --dry-run --report report.json
python3 -c 'import json; assert json.load(open("report.json"))["requires"]["glibc_abi"] == ["GLIBC_ABI_DT_RELR"]'

under 2.17
warns 'libc.so.6: version .*GLIBC_2.34.* not found' in/main -o out/main
SEARCH=()
refuses 'libc.so.6: version .*GLIBC_2.34.* not found' in/main --sysroot "$SYSROOT"
