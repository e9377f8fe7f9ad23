# An absolute symbol does not move, and a weak reference to nothing stays null.
library base <<<'__asm__(".globl magic\n.type magic, %object\n.set magic, 0x1234");'
library top -lbase <<<'extern char magic[], absent[] __attribute__((weak)); char* volatile at[] = {magic, absent}; int top(void) { return (long)at[0] + !at[1]; }'
caller
both_ways
as_library top --export=root
