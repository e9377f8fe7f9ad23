# A fixed-address program and a merged library may disagree on a protected function's address.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
only_on x86_64
# guarded [DIRECTIVE]: the compiler takes the address from the loader, whatever the assembler is told.
guarded() {
  library guarded <<C
void guarded(void) {}
void* volatile pointer = guarded;
__asm__("${1:-}");
C
}
guarded
library other <<<'int other;'
library top -lguarded -lother <<<'int top;'
root module.so -ltop <<<'int module;'
# Some linkers refuse to do this to a protected function, so it is protected only afterwards.
takes_address() {
  guarded
  root bin/main -ltop -lguarded "$@" <<'C'
void guarded(void);
extern void* volatile pointer;
int main(void) { return pointer != guarded; }
C
  guarded '.protected guarded'
}
takes_address -fno-PIE -no-pie
run tree/bin/main
says 'libguarded.so will bind guarded differently' bundle
not run out/tree/bin/main

takes_address -fPIE -pie
never_says 'will bind' bundle
run out/tree/bin/main
