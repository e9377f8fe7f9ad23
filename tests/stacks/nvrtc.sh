cuda libnvrtc.so
libraryxx top "${CUDA_FLAGS[@]}" -lnvrtc <<'C'
#include <nvrtc.h>
#include <cstdio>
#include <string>
extern "C" int top() {
  nvrtcProgram program;
  size_t size = 0;
  nvrtcCreateProgram(&program, "__global__ void add(float* x) { x[threadIdx.x] += sinf(*x); }", "add.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 0, nullptr) || nvrtcGetPTXSize(program, &size)) return -1;
  std::string ptx(size, 0);
  nvrtcGetPTX(program, ptx.data());
  return puts(ptx.c_str()) < 0;
}
C
says ' --add-plugin libnvrtc-builtins' sold in/libtop.so --dry-run
stack libnvrtc --add-plugin "$(grep -oE 'libnvrtc-builtins[^ ,]+' said | tail -n 1)"
grep -q '\.entry' got
