# The largest set: its members span more than 2 GiB, and an exception crosses most of that.
for name in cublas cudnn cufft cusparse cusolver nccl; do cuda lib$name.so; done
libraryxx far <<<'void far() { throw 7; }'
library edge -lfar <<<'int edge;'
libraryxx top "${CUDA_FLAGS[@]}" -lcublas -lcudnn -lcufft -lcusparse -lcusolver -lnccl -lcurand -ledge <<'C'
#include <cstdio>
#include <initializer_list>
extern "C" {
int cublasGetProperty(int, int*), cudnnGetProperty(int, int*), cufftGetProperty(int, int*);
int cusparseGetProperty(int, int*), cusolverGetProperty(int, int*), ncclGetVersion(int*);
}
void far();
extern "C" int top() {
  int value = 0;
  for (auto get : {cublasGetProperty, cudnnGetProperty, cufftGetProperty, cusparseGetProperty, cusolverGetProperty}) {
    get(0, &value);
    printf("major version: %d\n", value);
  }
  ncclGetVersion(&value);
  try {
    far();
  } catch (int thrown) {
    return value + thrown;
  }
  return 0;
}
C
plugins=()
for file in "$CUDA"/lib64/libcudnn_*.so.?; do plugins+=(--add-plugin "$file"); done
stack 'libcu[bdfsr]|libnccl' "${plugins[@]}" --report report.json
python3 -c 'import json; assert max(l.get("address_end", 0) for l in json.load(open("report.json"))["libraries"]) > 1 << 31'

whole=$(stat -c %s out/libtop.so)
stack 'libcu[bdfsr]|libnccl' "${plugins[@]}" --gpu-arch sm_90
(($(stat -c %s out/libtop.so) < whole * 8 / 10)) || fail "pruning saves too little"
