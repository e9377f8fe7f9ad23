# A member's lookup used to settle a unique symbol; now a kept library's would, on another instance.
glibc_only unique symbols
part() {
  echo "$1 { global: *; };" >v.map
  library "$1" -Wl,--version-script=v.map <<C
__asm__(".data\n.globl one\n.type one, %gnu_unique_object\n.size one, 4\none: .long 0\n.text");
extern int one;
int use_$1(void) { return ++one; }
C
}
part kept; part base
library top -lkept -lbase <<'C'
int use_kept(void), use_base(void);
int top(void) { return use_kept() + use_base(); }
C
caller
as_program
says 'warning: libkept.so will bind one@kept differently' sold in/main -o out/main -e libkept
refuses 'fails verification' in/main -e libkept --check-output
