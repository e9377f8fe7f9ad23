# A member's lookup used to settle a unique symbol; now a kept library's would, on another instance.
part() {
  echo "$1 { global: *; };" >v.map
  library "$1" -Wl,--version-script=v.map <<<"__asm__(\".data\n.globl one\n.type one, %gnu_unique_object\n.size one, 4\none: .long 0\n.text\");
    extern int one; int use_$1(void) { return ++one; }"
}
part kept; part base
library top -lkept -lbase <<<'int use_kept(void), use_base(void); int top(void) { return use_kept() + use_base(); }'
caller
as_program
says 'warning: libkept.so will bind one@kept differently' sold in/main -o out/main -e libkept
refuses 'fails verification' in/main -e libkept --check-output
