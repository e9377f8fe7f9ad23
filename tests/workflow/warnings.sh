# Each warning names its cause, and an ordinary merge prints nothing.
simple_closure
never_says . merge in/main -o out/main
top() { library top "${@:2}" <<<"$1"; }

library eager -ftls-model=initial-exec <<<'static __thread int n; int eager(void) { return ++n; }'
top '__thread char room[1 << 16];' -leager
warns 'static TLS' in/libtop.so -o out/libtop.so; says libeager.so merge in/libtop.so -o out/libtop.so
never_says . merge in/libtop.so -o out/libtop.so -e libeager

top 'void* dlopen(const char*, int); void* top(void) { return dlopen("libbase.so", 1); }' -ldl
says ' --add-plugin libbase.so' merge in/libtop.so -o out/libtop.so
never_says . merge in/libtop.so -o out/libtop.so --add-plugin libbase.so
never_says . merge in/libtop.so -o out/libtop.so -e libbase.so
# A driver's parts belong to the host.
library GLX_nvidia <<<'int driver;'
top 'void* dlopen(const char*, int); void* top(void) { return dlopen("libGLX_nvidia.so", 1); }' -ldl
never_says . merge in/libtop.so -o out/libtop.so

library needy -lbase <<<'extern int absent; int* needy = &absent;'
warns 'plugin libneedy.so has undefined symbols' in/libtop.so -o out/libtop.so --add-plugin libneedy.so
warns 'libbase.so was needed only by a plugin' in/libtop.so -o out/libtop.so --add-plugin libneedy.so -e libbase

library rocblas <<<'int rocblas;'; top '' -lrocblas
says ROCBLAS_TENSILE_LIBPATH merge in/libtop.so -o out/libtop.so
library stack -Wl,-z,execstack <<<'int stack;'; top '' -lstack
warns 'libstack.so asks for an executable stack' in/libtop.so -o out/libtop.so
says 'STACK.* RWE' readelf -lW out/libtop.so

library rival <<<'int base(void) { return 2; }'; top '' -lbase -lrival
warns 'libbase.so and the kept librival.so define the same' in/libtop.so -o out/libtop.so -e librival

stops='__attribute__((destructor)) static void stop(void) { __asm__ volatile(""); }'
library owner <<<"int owned; $stops"; library user <<<"extern int owned; int* user = &owned; $stops"; top '' -lowner -luser
warns 'libuser.so uses libowner.so without needing it' in/libtop.so -o out/libtop.so

many_libraries
library collector <<<'int dl_iterate_phdr(void*, void*); int scan(void) { return dl_iterate_phdr(0, 0); }'
program -lcollector "${PADDING[@]}" <<<'int main(void) {}'
warns 'libcollector.so is kept' in/main -o out/main -e libcollector
echo payload >>in/main
warns 'data appended' in/main -o out/main
