# The loader relocates a kept library before the program, whose resolver cannot run yet.
library base <<<'static int five(void) { return 5; } static void* volatile choice = five; static void* choose(void) { return choice; } int chosen(void) __attribute__((ifunc("choose")));'
library kept -Wl,-z,now <<<'int chosen(void); void* kept(void) { return chosen() == 5 ? chosen : 0; }'
library top <<<'int chosen(void); void* kept(void); int top(void) { return chosen() + (kept() == chosen); }'
caller -lkept -lbase
cp in/libkept.so out/
as_program -e libkept
expect 6 "$(cat got)"
