# Each page keeps its permissions, with and without spans, and members see their true segments.
many_libraries
library top "${PADDING[@]}" -Wl,-z,relro,-z,now <<'C'
#include <link.h>
#include <stdio.h>
extern int* pad_pointer;
int pad(void);
static const char text[] = "text";
static const char* const relro[] = {text};
static char zeros[1 << 17];

static int is_in_writable_segment(struct dl_phdr_info* info, size_t size, void* address) {
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* header = info->dlpi_phdr + i;
    size_t offset = (size_t)address - info->dlpi_addr - header->p_vaddr;
    if (header->p_type == PT_LOAD && header->p_flags & PF_W && offset < header->p_memsz) return 1;
  }
  return 0;
}

static void show(const char* label, const void* address) {
  FILE* maps = fopen("/proc/self/maps", "r");
  size_t from, to;
  char mode[5];
  while (fscanf(maps, "%zx-%zx %4s%*[^\n]", &from, &to, mode) == 3) {
    if ((size_t)address - from >= to - from) continue;
    int writable = dl_iterate_phdr(is_in_writable_segment, (void*)address);
    printf("%s: %s, in a writable segment: %d\n", label, mode, writable);
  }
  fclose(maps);
}

int top(void) {
  show("code", show);
  show("constant", text);
  show("relro", relro);
  show("zeros", zeros + 130000);
  show("other code", pad);
  show("other data", &pad_pointer);
  show("other zeros", pad_pointer);
  return pad();
}
C
caller
as_library top
as_program
(($(readelf -h out/main | awk '/Number of program headers/ { print $NF }') <= 70))
never_says ' RWE ' readelf -lW out/main
as_program --fixed-address
