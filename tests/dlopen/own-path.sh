# Each member is told its own name, base and folder.
mkdir in/lib
opener base <<'C'
static __thread int local = 5;
static char constant[] = "in base";
static const char* folder_and_name(const char* path) {
  const char* at = last_part(path) - 1;
  while (at > path && at[-1] != '/') --at;
  return at;
}
static int count_entries(struct dl_phdr_info* info, size_t size, void* count) {
  if (strcmp(last_part(info->dlpi_name), "libbase.so") != 0) return 0;
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* header = &info->dlpi_phdr[i];
    const size_t offset = (size_t)constant - info->dlpi_addr - header->p_vaddr;
    *(int*)count += header->p_type == PT_LOAD && offset < header->p_memsz;
  }
  return 0;
}
int base(void) {
  Dl_info info;
  dladdr(constant, &info);
  printf("dladdr: %s\n", folder_and_name(info.dli_fname));
  printf("from its base: %#tx\n", constant - (char*)info.dli_fbase);
  int entries = 0;
  dl_iterate_phdr(count_entries, &entries);
  printf("entries that hold its data: %d\n", entries);

  void* handle = dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  struct link_map* map;
  dlinfo(handle, RTLD_DI_LINKMAP, &map);
  printf("link map: %s, %#zx\n", folder_and_name(map->l_name), (size_t)constant - map->l_addr);
#ifdef __GLIBC__
  struct link_map* found;
  dladdr1(constant, &info, (void**)&found, RTLD_DL_LINKMAP);
  printf("dladdr1 gives that map: %d\n", found == map);
  char origin[4096];
  dlinfo(handle, RTLD_DI_ORIGIN, origin);
  printf("origin: %s\n", last_part(origin));
  int* volatile own = &local;
  void* block;
  dlinfo(handle, RTLD_DI_TLS_DATA, &block);
  printf("its TLS block: %d\n", block == own);
#endif
  return 42;
}
C
top_calls_base '-Wl,-rpath,$ORIGIN/lib'
mv in/libbase.so in/lib/
caller -Wl,-rpath-link,in/lib
mkdir out/lib
both_ways
printed 'dladdr: lib/libbase.so' 'entries that hold its data: 1'
both_ways --export=root

# Without that folder, a member lives beside the output.
rmdir out/lib
says '^dladdr: out/libbase.so$' run out/main
