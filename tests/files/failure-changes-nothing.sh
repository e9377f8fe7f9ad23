# After a failure, the output, the side files and the stand-ins are as they were.
simple_closure
all=(in/main -o out/main --report out/report.json --depfile out/rules.d --stub-dir out/stubs)
snapshot() { find out | sort; find out -type f -exec cksum {} + | sort; }
fails_cleanly() {
  local before
  before=$(snapshot)
  not "$@" 2>said
  expect "$before" "$(snapshot)"
}

# At first nothing is there, and no folder may be left behind.
fails_cleanly sold "${all[@]}" --stub-dir out/new/stubs --depfile absent/rules.d
fails_cleanly sold "${all[@]}" --stub-dir out/new/stubs --depfile /dev/full

merge "${all[@]}"
library base <<<'int base(void) { return 1; }'
fails_cleanly sold "${all[@]}" --report absent/report.json
fails_cleanly sold "${all[@]}" --exclude-so nothing --fatal-warnings

# The very last step fails: the rename that would put the output in its place.
compile c refuse-rename.so -shared -fPIC <<'C'
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
int rename(const char* from, const char* to) {
  if (strcmp(to, "out/main") != 0) return renameat(AT_FDCWD, from, AT_FDCWD, to);
  errno = EIO;
  return -1;
}
C
fails_cleanly env LD_PRELOAD="$PWD/refuse-rename.so" ASAN_OPTIONS=verify_asan_link_order=0 \
  "$SOLD" "${all[@]}" --soname changes-the-stand-ins
grep -q 'out/main: cannot write: Input/output error' said
