# dlsym on a member's handle goes breadth first through kept libraries too.
library deep <<<'int who(void) { return 3; }'
library first -ldeep <<<'int first;'
library second <<<'int who(void) { return 2; }'
library base -lfirst -lsecond <<<'int base;'
library top -lbase -ldl <<<'void *dlopen(const char*, int), *dlsym(void*, const char*); int top(void) { return ((int (*)(void))dlsym(dlopen("libbase.so", 1), "who"))(); }'
caller
cp in/lib{deep,first,second}.so out/
both_ways -e libfirst -e libsecond
expect 2 "$(cat got)"
