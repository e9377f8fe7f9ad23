// On every device: an int8 matrix product through cuBLASLt and a kernel of our own, both compared
// with the CPU. top() returns 0 if all agree, and 77 if there is no device.
#include <cublasLt.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <vector>

#define TRY(call)                                        \
  do {                                                   \
    if (const int status = (call)) {                     \
      std::printf("%s failed with %d\n", #call, status); \
      return false;                                      \
    }                                                    \
  } while (false)

namespace {

constexpr int kSize = 64;
constexpr int kCells = kSize * kSize;

__global__ void AddIndex(int32_t* cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cells[i] += i;
}

// C = transpose(A) * A, the one form that the int8 kernels take.
bool Multiply(const void* a, void* c) {
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t bytes;
  cublasLtMatrixLayout_t words;
  const cublasOperation_t transpose = CUBLAS_OP_T;
  const int32_t one = 1;
  const int32_t zero = 0;
  TRY(cublasLtCreate(&handle));
  TRY(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32I, CUDA_R_32I));
  TRY(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                     sizeof transpose));
  TRY(cublasLtMatrixLayoutCreate(&bytes, CUDA_R_8I, kSize, kSize, kSize));
  TRY(cublasLtMatrixLayoutCreate(&words, CUDA_R_32I, kSize, kSize, kSize));
  TRY(cublasLtMatmul(handle, operation, &one, a, bytes, a, bytes, &zero, c, words, c, words,
                     nullptr, nullptr, 0, nullptr));
  TRY(cudaDeviceSynchronize());
  TRY(cublasLtDestroy(handle));
  return true;
}

bool Agrees(int device) {
  std::vector<int8_t> a(kCells);
  std::vector<int32_t> expected(kCells);
  std::vector<int32_t> found(kCells);
  for (int i = 0; i < kCells; ++i) a[i] = i * 37 % 199 - 99;
  for (int i = 0; i < kCells; ++i) {
    expected[i] = i;
    for (int k = 0; k < kSize; ++k)
      expected[i] += a[i % kSize * kSize + k] * a[i / kSize * kSize + k];
  }
  void* device_a;
  int32_t* device_c;
  TRY(cudaSetDevice(device));
  TRY(cudaMalloc(&device_a, kCells));
  TRY(cudaMalloc(&device_c, kCells * sizeof(int32_t)));
  TRY(cudaMemcpy(device_a, a.data(), kCells, cudaMemcpyHostToDevice));
  if (!Multiply(device_a, device_c)) return false;
  AddIndex<<<kSize, kSize>>>(device_c);
  TRY(cudaGetLastError());
  TRY(cudaMemcpy(found.data(), device_c, kCells * sizeof(int32_t), cudaMemcpyDeviceToHost));
  return found == expected;
}

}  // namespace

extern "C" int top() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return 77;
  for (int device = 0; device < devices; ++device) {
    const bool agrees = Agrees(device);
    std::printf("device %d %s the CPU\n", device, agrees ? "agrees with" : "DIFFERS from");
    if (!agrees) return 1;
  }
  return 0;
}
