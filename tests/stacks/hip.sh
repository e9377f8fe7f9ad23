need hipcc
cat >top.hip <<'C++'
#include <hip/hip_runtime.h>
#include <cstdio>
__global__ void scale(float* x) { *x *= 2; }
extern "C" int top() {
  int devices = 0;
  printf("status: %d\n", hipGetDeviceCount(&devices));
  return devices;
}
C++
HIP_PLATFORM=amd hipcc --offload-arch=gfx906 --offload-arch=gfx1030 -fPIC -c top.hip -o top.o
libraryxx top top.o -lamdhip64 </dev/null
stack 'libamdhip|libhsa' --report report.csv
grep -q '^libtop.so,.*gfx1030:1 gfx906:1$' report.csv

stack 'libamdhip|libhsa' --gpu-arch gfx1030
need roc-obj-ls
expect gfx1030 "$(roc-obj-ls out/libtop.so | grep -o 'gfx[0-9]*')"
