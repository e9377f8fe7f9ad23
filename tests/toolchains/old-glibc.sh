# Before glibc 2.34 a program runs its own constructors, and the loader is stricter.
# SOLD_OLD_SYSROOTS lists sysroots, such as conda-forge's sysroot_linux-64, separated by colons.
[[ -n ${SOLD_OLD_SYSROOTS:-} ]] || skip "SOLD_OLD_SYSROOTS is not set"
IFS=: read -ra sysroots <<<"$SOLD_OLD_SYSROOTS"
for root in "${sysroots[@]}"; do
  rm -rf in out; mkdir in out
  CC=(gcc "--sysroot=$root" "-B$root/usr/lib64" "-L$root/usr/lib64" "-L$root/lib64" "-Wl,--dynamic-linker=$root/lib64/ld-linux-x86-64.so.2")
  SEARCH=(--sysroot "$root") RUN=(env "LD_LIBRARY_PATH=$root/lib64")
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
