cuda libcublasLt.so
libraryxx top "${CUDA_FLAGS[@]}" -lcublas -lcublasLt -lcudart <<'C'
#include <cublasLt.h>
#include <cuda_runtime.h>
#include <cstdio>
extern "C" int top() {
  cublasLtMatrixLayout_t layout;
  uint64_t rows = 0;
  int devices = 0;
  printf("version: %zu\ndevices: %s\n", cublasLtGetVersion(), cudaGetErrorName(cudaGetDeviceCount(&devices)));
  cublasLtMatrixLayoutCreate(&layout, CUDA_R_8I, 48, 16, 48);
  cublasLtMatrixLayoutGetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_ROWS, &rows, sizeof rows, nullptr);
  return rows + cublasLtMatrixLayoutDestroy(layout);
}
C
stack 'libcublas|libcudart'
printed 'top: 48'
