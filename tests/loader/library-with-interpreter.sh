# It is a library although it has an interpreter and no soname, as pam_cap.so does.
library base <<<'int base(void) { return 5; }'
compile c in/libtop.so -shared -fPIC -lbase <<<'__attribute__((section(".interp"))) const char loader[] = "/lib/ld.so"; int base(void); int top(void) { return base(); }'
program -ldl <<<'void *dlopen(const char*, int), *dlsym(void*, const char*); int printf(const char*, ...); int main(void) { printf("%d\n", ((int (*)(void))dlsym(dlopen("libtop.so", 2), "top"))()); }'
as_library top
