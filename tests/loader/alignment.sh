# A member keeps a large alignment, and that takes no room in the file.
library base -Wl,-z,max-page-size=0x200000 <<'C'
char aligned[8] __attribute__((aligned(1 << 20)));
long misalignment(void) {
  char* volatile address = aligned;
  return (long)address % (1 << 20);
}
C
library top -lbase <<'C'
long misalignment(void);
struct __attribute__((packed)) {
  char first;
  long (*at_odd_address)(void);
} packed = {1, misalignment};
int top(void) { return packed.at_odd_address(); }
C
caller
# Older loaders align a library only to a page, so there the remainder is a matter of chance.
any_remainder() { sed 's/[0-9]*$//' "$1"; }
if is_musl || is_glibc_before 2.35; then NORMALIZE=any_remainder; fi
as_library top
(($(stat -c %s out/libtop.so) < $(cat in/lib*.so | wc -c) + 500000))
[[ $TARGET == "$HOST" ]] || skip "qemu does not align programs"
as_program
