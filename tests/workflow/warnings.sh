# Each warning names its cause, and an ordinary merge prints nothing.
simple_closure
never_says . merge in/main -o out/main
merged=(in/libtop.so -o out/libtop.so)
top_needs() { library top "$@" </dev/null; }

library eager -ftls-model=initial-exec <<'C'
static __thread int count;
int eager(void) { return ++count; }
C
library top -leager <<<'__thread char room[1 << 16];'
warns 'static TLS' "${merged[@]}"
says libeager.so merge "${merged[@]}"
never_says . merge "${merged[@]}" -e libeager

library rocblas <<<'int rocblas;'
top_needs -lrocblas
says ROCBLAS_TENSILE_LIBPATH merge "${merged[@]}"

library stack -Wl,-z,execstack <<<'int stack;'
top_needs -lstack
warns 'libstack.so asks for an executable stack' "${merged[@]}"
says 'STACK.* RWE' readelf -lW out/libtop.so

library rival <<<'int base(void) { return 2; }'
top_needs -lbase -lrival
warns 'libbase.so and the kept librival.so define the same' "${merged[@]}" -e librival

library owner <<C
$(announce owner)
int owned;
C
library user <<C
$(announce user)
extern int owned;
int* user = &owned;
C
top_needs -lowner -luser
warns 'libuser.so uses libowner.so without needing it' "${merged[@]}"

many_libraries
library collector <<'C'
#include <link.h>
int scan(void) { return dl_iterate_phdr(0, 0); }
C
program -lcollector "${PADDING[@]}" <<<'int main(void) {}'
warns 'libcollector.so is kept' in/main -o out/main -e libcollector
