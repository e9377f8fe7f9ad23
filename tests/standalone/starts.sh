# It starts in an empty root, and sees itself as any program does.
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
{ announce base; echo '__thread int depth = 41; int base(void) { return ++depth; }'; } | library base
program -lbase -lm <<'C'
#include <errno.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>
int base(void);
static int holds(struct dl_phdr_info* file, size_t size, void* address) {
  for (int i = 0; i < file->dlpi_phnum; ++i) {
    const ElfW(Phdr)* load = &file->dlpi_phdr[i];
    if (load->p_type == PT_LOAD && (size_t)address - file->dlpi_addr - load->p_vaddr < load->p_memsz)
      return file->dlpi_phdr == (void*)getauxval(AT_PHDR) ? 1 : 2;
  }
  return 0;
}
int main(int argc, char** argv) {
  char own[4096] = "";
  if (argc > 1 && argv[1][0] == 'w') {
    readlink("/proc/self/exe", own, sizeof own - 1);
    printf("%s %s\n", argv[0], own);
    return 0;
  }
  if (argc > 1 && argv[1][0] == 'e') {
    if (fork() == 0) execl(argv[0], argv[0], "child", NULL);
    wait(NULL);
  }
  printf("base: %d, root: %g, arguments: %d\n", base(), cbrt(argc * 8), argc);
  printf("errno is in another file: %d\n", dl_iterate_phdr(holds, __errno_location) == 2);
}
C
for flags in "" --fixed-address; do
  standalone $flags
  never_says INTERP readelf -lW out/main
  same_jailed
  printed 'base: 42, root: 2, arguments: 1'
  sold --check-only in/main -o out/main
done
[[ $TARGET == "$HOST" ]] || exit 0

same_jailed exec
ln -s out/main link
expect "./link $PWD/out/main" "$(./link who | grep link)"
# A loader that is given the file loads it with its own C library.
loader=$(readelf -p .interp in/main | grep -o '/.*')
diff <(run "$loader" in/main) <(run "$loader" out/main)

many_libraries
library top "${PADDING[@]}" <<<'int pad(void); int top(void) { return pad(); }'
caller
standalone
same_jailed
(($(readelf -h out/main | awk '/Number of program headers/ { print $NF }') <= 70))
