# RTLD_DEFAULT: a symbolic library looks in itself first, and a private definition beats a later kept one.
library kept <<<'int rival(void) { return 9; }'
library base -Wl,-Bsymbolic -ldl <<<'void* dlsym(void*, const char*); int who(void) { return 2; } int rival(void) { return 3; }
  int base(void) { return ((int (*)(void))dlsym(0, "who"))() + 0 * rival(); }'
library top -lbase -lkept -ldl <<<'void* dlsym(void*, const char*); int base(void); int who(void) { return 1; }
  int top(void) { return base() * 10 + ((int (*)(void))dlsym(0, "rival"))(); }'
caller
cp in/libkept.so out/
both_ways -e libkept --export=root
expect 23 "$(cat got)"
