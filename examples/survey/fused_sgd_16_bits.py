"""PyTorch's fused CPU SGD updates only the tail of a 16-bit tensor. Exits 1 while that is so."""

import sys

import torch

is_faulty = False
for dtype in torch.bfloat16, torch.float16:
    param = torch.nn.Parameter(torch.zeros(67, dtype=dtype))
    param.grad = torch.ones_like(param)
    torch.optim.SGD([param], lr=1, fused=True).step()
    right = int((param == -1).sum())
    print(f"{dtype}: {right} of 67 elements went from 0 to -1")
    is_faulty |= right != 67
sys.exit(is_faulty)
