# An absolute symbol does not move with its library.
if is_musl || is_glibc_before 2.28; then skip "this loader adds the bias to absolute symbols"; fi
[[ ${LINKER:-} != gold ]] || skip "gold leaves no relocation for a pointer to an absolute symbol"
library base <<'C'
__asm__(".globl magic\n.type magic, %object\n.set magic, 0x1234");
C
library top -lbase <<'C'
extern char magic[];
char* volatile pointer = magic;
int top(void) { return (long)pointer; }
C
caller
both_ways
as_library top --export=root
printed "top: $((0x1234))"
