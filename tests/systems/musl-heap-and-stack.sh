# musl gives malloc the slack around writable segments, and threads the largest stack that any
# library asks for.
under musl
library base -Wl,-z,relro,-z,now,-z,stack-size=$((4 << 20)) <<'C'
const char* const names[] = {"relro"};
C
library top -lbase <<'C'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int top(void) {
  for (int i = 0; i < 2000; ++i) memset(malloc(1 + i % 200), 1, 1 + i % 200);
  pthread_attr_t attributes;
  size_t size;
  pthread_getattr_default_np(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  printf("default stack: %zu MiB\n", size >> 20);
  return 0;
}
C
caller -fno-builtin
both_ways
printed 'default stack: 4 MiB'
