# PyTorch's extension module, merged with all of its CUDA libraries, computes the same bits on a GPU,
# with its GPU code whole and pruned to that device.
python3 -c 'import torch; assert torch.version.cuda and torch.cuda.is_available()' 2>/dev/null ||
  skip "there is no GPU, or no PyTorch for it"
torch=$(python3 -c 'import torch; print(torch.__path__[0])')
module=$(basename "$torch"/_C.*.so)
export USE_PYTORCH_KERNEL_CACHE=0 # or the second run would not need nvrtc
python3 "$TESTS/stacks/pytorch_gpu.py" >want

plugins=()
while read -r file; do plugins+=(--add-plugin "$file"); done < <(
  find "$torch/lib" "$torch/../nvidia" -name 'libcudnn_*.so.?' -o -name 'libnvrtc-builtins.so.*' \
    -o -name libtorch_cuda_linalg.so -o -name libcaffe2_nvrtc.so | sort)
cp -rs "$torch" out/torch
rm "out/torch/$module" out/torch/lib/*.so
# The package opens this by its path, to load the CUDA libraries.
ln -s "../$module" out/torch/lib/libtorch_global_deps.so
device=$(python3 -c 'import torch; print("%d.%d" % torch.cuda.get_device_capability())')

export PYTHONPATH=$PWD/out
computes_the_same() {
  merge "$torch/$module" -o "out/torch/$module" --stub-dir out/torch/lib "${plugins[@]}" "$@"
  python3 "$TESTS/stacks/pytorch_gpu.py" | diff want -
  never_loads "$torch/|/nvidia/[^/]*/lib/" python3 "$TESTS/stacks/pytorch_gpu.py"
  grep -q "$PWD/out/torch/" started
}
computes_the_same
computes_the_same --gpu-arch "$device"
