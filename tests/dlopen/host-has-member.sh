# A member does not start again if the host has its library already, ahead of it in lookup order.
library flags <<C
$(announce flags)
int registered;
__attribute__((constructor)) static void register_flags(void) { ++registered; }
int flag_count(void) { return registered; }
C
for name in top other; do
  library $name -lflags <<C
int flag_count(void);
int $name(void) { return flag_count(); }
C
done

cp in/libflags.so out/
program -lflags -ltop <<<"$CALLER"
as_library top
printed 'top: 1'

# The program has its own copy of the member's variable.
program -fno-PIE -no-pie -lflags -ltop <<'C'
#include <stdio.h>
extern int registered;
int top(void);
int main(void) { printf("registered: %d, top: %d\n", registered, top()); }
C
as_library top

program -include "$TESTS/opener.h" -lflags -ldl <<'C'
int main(void) { call("top", load("libtop.so", RTLD_NOW), "top"); }
C
as_library top

# The host's copy is in another merged file.
rm out/libflags.so
merge in/libother.so -o out/libother.so
program -include "$TESTS/opener.h" -lother -ldl <<'C'
int main(void) { call("top", load("libtop.so", RTLD_NOW), "top"); }
C
as_library top
printed 'top: 1'

# A private member is the library's own.
merge in/libtop.so -o out/libtop.so --export=root
expect 2 "$(run out/main | grep -c 'flags starts')"
