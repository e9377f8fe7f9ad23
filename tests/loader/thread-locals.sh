# Every model and dialect, with data, zeros, pointers and alignment, on two threads.
dialects=('')
if [[ ${COMPILER:-gcc}${LINKER:-} == gcc ]]; then
  [[ $TARGET == x86_64 ]] && dialects=(-mtls-dialect={gnu,gnu2}) || dialects=(-mtls-dialect={trad,desc})
fi
parts=() calls=
for model in global-dynamic local-dynamic initial-exec; do
  for dialect in "${dialects[@]}"; do
    name=part${#parts[@]}
    library "$name" -ftls-model=$model ${dialect:+"$dialect"} <<C
#include <stdio.h>
static __thread char odd[3] = "ab";
static __thread const char* volatile pointer = "text";
static __thread long zeros[4] __attribute__((aligned(64)));
void $name(void) {
  long* volatile address = zeros;
  printf("$model $dialect: data %s, pointer %s, ", odd, pointer);
  printf("zeros %ld, misalignment %ld\n", address[3]++, (long)address % 64);
  ++odd[0];
}
C
    parts+=("-l$name") calls+="  void $name(void);"$'\n'"  $name();"$'\n'
  done
done
library top "${parts[@]}" <<C
__thread int shared = 3;
void top(void) {
  ++shared;
$calls}
C
program -ltop <<'C'
#include <pthread.h>
#include <stdio.h>
extern __thread int shared;
__thread char own = 9, blank[5];
void top(void);
static void* work(void* label) {
  top();
  top();
  printf("%s: shared %d, own %d, blank %d\n", (char*)label, shared, own++, blank[4]++);
  return 0;
}
int main(void) {
  pthread_t thread;
  work("first thread");
  pthread_create(&thread, 0, work, "second thread");
  pthread_join(thread, 0);
  work("first thread again");
}
C
both_ways
