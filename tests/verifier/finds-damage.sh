# Seeded changes to single loaded bytes are caught, in a library and in a packed program.
many_libraries
echo 'B1 { global: *; };' >base.map
libraryxx base -Wl,--version-script=base.map <<'C++'
__thread const char* note = "note";
extern "C" int base() {
  if (!*note) throw 1;
  return *note;
}
C++
library top -lbase -ldl <<'C'
#include <dlfcn.h>
int base(void);
int top(void) { return base() + !dlopen(0, RTLD_LAZY); }
C
caller "${PADDING[@]:20}"
library plug -lbase <<'C'
#include <stdio.h>
int base(void);
const char* label = "base";
int work(void) { return printf("%s: %d", label, base()); }
C
for root in libtop.so main; do
  merge in/$root -o good --add-plugin libplug.so
  python3 "$TESTS/verifier/damage.py" good 200 "$SOLD" "${SEARCH[@]}" --check-only -i in/$root -o
done
not python3 "$TESTS/verifier/damage.py" good 5 "$SOLD" --no-such-flag 2>said
grep -q 'rejects the undamaged file' said
