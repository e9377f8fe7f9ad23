# Some file systems cannot map a file for writing. The output is the same there.
only_on "$HOST"
simple_closure
compile c refuse.so -shared -fPIC <<'C'
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  if ((flags & MAP_SHARED) && (protection & PROT_WRITE)) {
    write(2, "refused\n", 8);
    errno = ENODEV;
    return MAP_FAILED;
  }
  return (void*)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}
C
merge in/main -o out/main
mv out/main mapped
ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/refuse.so says refused merge in/main -o out/main
cmp mapped out/main
