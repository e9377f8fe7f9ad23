# A kept library with DT_SYMBOLIC settles a unique symbol, although another definition comes first.
glibc_only unique symbols
part() {
  library "$1" "${@:3}" <<C
__asm__(".data\n.globl one\n.type one, %gnu_unique_object\n.size one, 4\none: .long $2\n.text");
extern int one;
int use_$1(void) { return ++one; }
C
}
part own 20 -Wl,-Bsymbolic
part other 10 -lown
library top -lother <<'C'
extern int one;
int use_own(void), use_other(void);
int top(void) { use_own(); use_other(); return one; }
C
caller
cp in/lib{own,other}.so out/
both_ways -e libown -e libother
printed 'top: 22'
