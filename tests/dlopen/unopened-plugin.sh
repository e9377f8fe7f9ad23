# What a plugin needs is needed only when it is opened.
outside heavy <<C
$(announce heavy)
int heavy(void) { return 5; }
C
library driver -Lext -lheavy "-Wl,-rpath,$PWD/ext" <<'C'
int heavy(void);
int drive(void) { return heavy(); }
C
library broken <<'C'
extern int absent;
int* pointer = &absent;
C
library closed -Wl,-z,nodlopen <<<'int closed;'
opener top <<'C'
int top(void) {
  puts("top runs");
  load("libbroken.so", RTLD_LAZY);
  load("libclosed.so", RTLD_LAZY);
  void* driver = load("libdriver.so", RTLD_NOW);
  if (driver) call("drive", driver, "drive");
  return 0;
}
C
caller
flags=(--add-plugin libdriver.so --add-plugin libbroken.so --add-plugin libclosed.so -e libheavy)
both_ways "${flags[@]}" --fatal-warnings
printed 'libbroken.so: not opened' 'drive: 5'
is_musl || printed 'libclosed.so: not opened'
never_says libheavy readelf -d out/libtop.so

rm ext/libheavy.so
same
printed 'libdriver.so: not opened'
