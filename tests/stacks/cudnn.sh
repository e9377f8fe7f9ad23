# libcudnn opens its parts, and asks them for the names that it exports itself.
cuda libcudnn.so
libraryxx top "${CUDA_FLAGS[@]}" -lcudnn <<'C'
#include <cudnn.h>
extern "C" int top() {
  cudnnTensorDescriptor_t tensor;
  cudnnRNNDescriptor_t network;
  size_t bytes = 0;
  cudnnCreateTensorDescriptor(&tensor);
  cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 3, 5, 7);
  cudnnGetTensorSizeInBytes(tensor, &bytes);
  return bytes + cudnnCreateRNNDescriptor(&network);
}
C
says ' --add-plugin libcudnn_ops' sold in/libtop.so --dry-run
read -ra plugins <<<"$(grep -oE -- '--add-plugin libcudnn[^ ,]+' said | xargs)"
stack libcudnn "${plugins[@]}"
printed 'top: 840'
