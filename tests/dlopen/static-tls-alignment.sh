# sold warns exactly when another member's alignment makes the static TLS block unopenable.
library eager -ftls-model=initial-exec <<<'static __thread int n; int eager(void) { return ++n; }'
program -ldl <<<'void* dlopen(const char*, int); int main(void) { return !dlopen("libtop.so", 2); }'
cp in/main out/
for alignment in 16 32 64 128; do
  library top -leager <<<"__thread char own __attribute__((aligned($alignment)));"
  run in/main
  merge in/libtop.so -o out/libtop.so 2>said
  if run out/main; then not grep . said; else grep -q 'static TLS' said; fi
done
grep -q 'static TLS' said
