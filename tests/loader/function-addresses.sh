# A fixed-address program's PLT entry is the function's address for members and kept libraries.
library kept <<<'int twice(int); void* kept_view(void) { return twice; } int kept_call(void) { return twice(2); }'
library top -lkept <<<'int puts(const char*); int twice(int n) { return 2 * n; } void* view(int n) { return n ? (void*)twice : (void*)puts; }'
program -fno-PIE -no-pie -ltop -lkept <<'C'
#include <stdio.h>
int twice(int), kept_call(void);
void *view(int), *kept_view(void);
int main(void) { printf("%d %d %d %d\n", view(1) == twice, view(0) == puts, kept_view() == twice, kept_call()); }
C
cp in/libkept.so out/
as_program
as_program -e libkept
