[[ -e /usr/include/ATen/ATen.h ]] || skip "libtorch-dev is not installed"
libraryxx top -std=c++17 -O0 -ltorch_cpu -lc10 <<'C'
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
extern "C" int top() {
  const at::Tensor matrix = at::arange(64 * 64, at::kDouble).reshape({64, 64}).remainder(7);
  try {
    matrix.reshape({5, 5});
  } catch (const std::exception&) {
    return matrix.mm(matrix).sum().item<int>();
  }
  return 0;
}
C
stack 'libtorch|libc10|blas'
