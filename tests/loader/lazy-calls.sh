# A call that nothing defines still loads, and binds to what is opened later.
library late <<<'int late(void) { return 3; }'
library base -Wl,-z,lazy -fplt <<<'int absent(void), late(void); int base(int n) { return n ? late() : absent(); }'
library top -lbase -ldl <<<'void* dlopen(const char*, int); int base(int); int top(void) { dlopen("liblate.so", 0x101); return base(1); }'
caller -Wl,--allow-shlib-undefined
cp in/liblate.so out/
both_ways -e liblate.so
many_libraries
caller -Wl,--allow-shlib-undefined "${PADDING[@]}"
as_program -e liblate.so
