"""Prints a digest of one result from each CUDA library that PyTorch uses."""

import hashlib

import torch


def show(name: str, result: torch.Tensor) -> None:
    print(name, hashlib.sha256(result.detach().cpu().float().numpy().tobytes()).hexdigest())


torch.manual_seed(1)
torch.backends.cudnn.deterministic = True
torch.set_default_device("cuda")

a = torch.randn(256, 256)
small = (a * 9).to(torch.int8)
show("kernel", a)
show("cuBLAS", a @ a)
show("cuBLASLt", torch._int_mm(small, small))
show("cuFFT", torch.fft.fft2(a).abs())
show("cuSPARSE", torch.sparse.mm(torch.eye(256).flip(0).to_sparse_csr(), a))
show("cuSOLVER", torch.linalg.inv(a))
show("nvrtc", torch.special.i0e(a))

model = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.BatchNorm2d(16), torch.nn.ReLU())
output = model(torch.randn(8, 3, 32, 32))
output.square().sum().backward()
show("cuDNN forward", output)
show("cuDNN backward", model[0].weight.grad)

try:
    a @ a[:3]
except RuntimeError as error:
    print("caught", error)
