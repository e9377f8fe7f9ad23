# Each member's GPU code is registered by that member, and is where tools look for it.
cuda libcudart.so
need "$CUDA/bin/nvcc"
for n in 1 2; do
  "$CUDA/bin/nvcc" -shared -Xcompiler -fPIC -cudart shared "-L$CUDA/lib64" -Xlinker "-rpath=$CUDA/lib64" -o in/libkernel$n.so \
    -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' -x cu <(echo "__global__ void kernel$n() {}")
done
library watch <<'C'
#include <stdio.h>
struct Wrapper {
  int magic, version;
  const unsigned* code;
};
void* __cudaRegisterFatBinary(struct Wrapper* wrapper) {
  printf("registered: code with magic %x\n", *wrapper->code);
  return wrapper;
}
void __cudaRegisterFunction(void* module, void* host, const char* name) { printf("kernel: %s\n", name); }
void __cudaRegisterFatBinaryEnd(void* module) {}
void __cudaUnregisterFatBinary(void* module) { puts("unregistered"); }
C
program -lkernel1 -lkernel2 <<<'int main(void) {}'
cp in/libwatch.so .
RUN=(env "LD_PRELOAD=$PWD/libwatch.so")
as_program -e libcudart --report report.csv
expect 2 "$(grep -c ba55ed50 got)"
expect 2 "$(grep -cE '^libkernel.*compute_90:1 sm_80:[12] sm_90:[12]$' report.csv)"
