# A plugin's references take the versions that they were linked against, and a host's unversioned
# definition overrides them.
glibc_only symbol versions
two_levels levels
library old -llevels <<'C'
int level(void);
__asm__(".symver level, level@V1");
int ask(void) { return level(); }
C
library new -llevels <<'C'
#include <unistd.h>
int level(void);
int ask(void) { return 10 * level() + getpagesize(); }
C
opener top <<'C'
int top(void) {
  call("old", load("libold.so", RTLD_NOW), "ask");
  call("new", load("libnew.so", RTLD_NOW), "ask");
  return 0;
}
C
program -ltop -rdynamic <<C
$CALLER
int getpagesize(void) { return 3; }
C
both_ways --add-plugin libold.so --add-plugin libnew.so
printed 'old: 1' 'new: 23'
cp in/liblevels.so out/
both_ways --add-plugin libold.so --add-plugin libnew.so -e liblevels
