# Resolvers run after what they read and call is ready, whoever refers to them and how.
library base ${LINKER:+-fno-plt} <<'C'
int getpid(void);
static int one(void) { return 1; }
static int two(void) { return 2; }
static int (*volatile choices[])(void) = {one, two};
static void* choose(void) { return choices[getpid() > 0]; }
int outer(void) __attribute__((ifunc("choose")));
static int inner(void) __attribute__((ifunc("choose")));
int base(void) { return inner(); }
C
library top -lbase <<<'int outer(void), base(void); int (*volatile at)(void) = outer; int top(void) { return at() * 100 + outer() * 10 + base(); }'
caller
both_ways
as_library top --export=root
LD_BIND_NOW=1 both_ways
