# Before glibc 2.34 a program runs its own constructors, and the loader is stricter.
for release in 2.17 2.28; do
  rm -rf in out; mkdir in out
  under $release
  SEARCH=(--sysroot "$SYSROOT")
  many_libraries
  echo 'B1 { global: *; };' >base.map
  library base -Wl,--version-script=base.map,-z,max-page-size=0x200000 <<<"$(announce base) __thread int count = 3; const char* word = \"word\";
    static int one(void) { return 1; } static void* choose(void) { return one; } int chosen(void) __attribute__((ifunc(\"choose\")));"
  library plugin -lbase <<<"$(announce plugin) __thread int local = 20;"
  library top -lbase -ldl "${PADDING[@]}" <<<"$(announce top) void *dlopen(const char*, int), *dlsym(void*, const char*); extern __thread int count; extern const char* word; int chosen(void), pad(void);
    int top(void) { return count + *word + chosen() + pad() + *(int*)dlsym(dlopen(\"libplugin.so\", 2), \"local\"); }"
  for mode in -pie -no-pie; do
    program $mode -ltop <<<"$(announce main) int printf(const char*, ...), top(void); extern char** environ; int main(void) { printf(\"%d %d\\n\", top(), !environ); }"
    says __libc_csu_init nm in/main
    both_ways --add-plugin libplugin.so
  done
done
