# Each page keeps its permissions, with and without spans, and members see their true segments.
many_libraries
library top "${PADDING[@]}" -Wl,-z,relro,-z,now <<'C'
#include <link.h>
#include <stdio.h>
extern int* at;
int pad(void);
static const char text[] = "text";
static const char* const sealed[] = {text};
static char zeros[1 << 17];
static int writable(struct dl_phdr_info* info, size_t size, void* address) {
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* p = info->dlpi_phdr + i;
    if (p->p_type == PT_LOAD && p->p_flags & PF_W && (size_t)address - info->dlpi_addr - p->p_vaddr < p->p_memsz) return 1;
  }
  return 0;
}
static void show(const void* address) {
  FILE* maps = fopen("/proc/self/maps", "r");
  size_t from, to;
  char mode[5];
  while (fscanf(maps, "%zx-%zx %4s%*[^\n]", &from, &to, mode) == 3)
    if ((size_t)address - from < to - from) printf("%s %d\n", mode, dl_iterate_phdr(writable, (void*)address));
  fclose(maps);
}
int top(void) { show(show); show(text); show(sealed); show(zeros + 130000); show(pad); show(&at); show(at); return pad(); }
C
caller
as_library top
as_program
(($(readelf -h out/main | awk '/Number of program headers/ { print $NF }') <= 70))
never_says ' RWE ' readelf -lW out/main
as_program --fixed-address
