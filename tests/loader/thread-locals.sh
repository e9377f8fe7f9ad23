# Every model and dialect, with data, zeros, pointers and alignment, on two threads.
dialects=('')
if [[ ${COMPILER:-gcc}${LINKER:-} == gcc ]]; then
  [[ $TARGET == x86_64 ]] && dialects=(-mtls-dialect={gnu,gnu2}) || dialects=(-mtls-dialect={trad,desc})
fi
parts=() calls=
for model in global-dynamic local-dynamic initial-exec; do
  for dialect in "${dialects[@]}"; do
    name=part${#parts[@]}
    library "$name" "-DNAME=$name" -ftls-model=$model ${dialect:+"$dialect"} <<'C'
int printf(const char*, ...);
static __thread char odd[3] = "ab";
static __thread const char* volatile text = "text";
static __thread long zeros[4] __attribute__((aligned(64)));
void NAME(void) { long* volatile at = zeros; printf("%s %s %ld %ld\n", odd, text, at[3]++, (long)at % 64); ++odd[0]; }
C
    parts+=("-l$name") calls+="void $name(void); $name();"
  done
done
library top "${parts[@]}" <<<"__thread int shared = 3; void top(void) { ++shared; $calls }"
program -ltop <<'C'
#include <pthread.h>
#include <stdio.h>
extern __thread int shared;
__thread char own = 9, blank[5];
void top(void);
static void* work(void* unused) { top(); top(); printf("%d %d %d\n", shared, own++, blank[4]++); return unused; }
int main(void) { pthread_t t; work(0); pthread_create(&t, 0, work, 0); pthread_join(t, 0); work(0); }
C
both_ways
