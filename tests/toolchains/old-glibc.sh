# Before glibc 2.34 a program runs its own constructors, and the loader is stricter.
for release in 2.17 2.28; do
  rm -rf in out; mkdir in out
  under $release
  SEARCH=(--sysroot "$SYSROOT")
  many_libraries
  echo 'B1 { global: *; };' >base.map
  library base -Wl,--version-script=base.map,-z,max-page-size=0x200000 <<C
$(announce base)
__thread int count = 3;
const char* word = "word";
static int one(void) { return 1; }
static void* choose(void) { return one; }
int chosen(void) __attribute__((ifunc("choose")));
C
  library plugin -lbase <<C
$(announce plugin)
__thread int local = 20;
C
  library top -lbase -ldl "${PADDING[@]}" <<C
$(announce top)
#include <dlfcn.h>
extern __thread int count;
extern const char* word;
int chosen(void), pad(void);
int top(void) {
  int* local = dlsym(dlopen("libplugin.so", RTLD_NOW), "local");
  printf("count: %d\nword: %s\nchosen: %d\nlocal: %d\n", count, word, chosen(), *local);
  return pad();
}
C
  for mode in -pie -no-pie; do
    program $mode -ltop <<C
$(announce main)
int top(void);
extern char** environ;
int main(void) { printf("top: %d\nhas environ: %d\n", top(), environ != 0); }
C
    says __libc_csu_init nm in/main
    both_ways --add-plugin libplugin.so
  done
done
