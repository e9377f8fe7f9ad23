# What nvcc writes is pruned, separately compiled code included, and NVIDIA's own tool lists the rest.
cuda libcudart.so
need "$CUDA/bin/nvcc"
kernels() {
  echo "__global__ void $1() {}" >"$1.cu"
  "$CUDA/bin/nvcc" -shared -Xcompiler -fPIC -cudart shared "-L$CUDA/lib64" -Xlinker "-rpath=$CUDA/lib64" \
    -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' "$1.cu" -o "in/lib$1.so" "${@:2}"
}
kernels whole
kernels parts -rdc=true
library top -lwhole -lparts <<<'int top(void) { return 42; }'
stack 'libwhole|libparts|libcudart' --gpu-arch sm_86 --fatal-warnings --report report.json
python3 - <<'PYTHON'
import json
sums = json.load(open("report.json"))["gpu_architectures"]
assert sums["sm_80"]["after"] == sums["sm_80"]["before"], sums
assert sums["sm_90"]["after"]["objects"] == sums["compute_90"]["after"]["objects"] == 0, sums
PYTHON

PATH+=:$CUDA/bin
need cuobjdump
objects() { for file; do cuobjdump -lelf "$file"; done | grep -oE 'sm_[0-9]+' | sort; }
diff <(objects in/lib{whole,parts}.so | grep sm_80) <(objects out/libtop.so)
merge in/libtop.so -o out/libtop.so --gpu-arch all
diff <(objects in/lib{whole,parts}.so) <(objects out/libtop.so)
