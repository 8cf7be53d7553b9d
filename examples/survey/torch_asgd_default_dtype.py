"""PyTorch's ASGD rounds its float32 step size to the default dtype, so with a default of bfloat16
it steps float32 weights otherwise than its foreach path does. Exits 1 while that is so."""

import sys

import torch

torch.set_default_dtype(torch.bfloat16)
rates = []
for foreach in False, True:
    param = torch.nn.Parameter(torch.ones(3, dtype=torch.float32))
    param.grad = torch.ones_like(param)
    optimizer = torch.optim.ASGD([param], lr=0.01, lambd=0, foreach=foreach)
    optimizer.step()
    eta = optimizer.state[param]["eta"]
    rates.append(eta.item())
    print(f"foreach={foreach}: lr is 0.01, and eta is {eta.item():.9f} in {eta.dtype}")
sys.exit(any(abs(rate - 0.01) > 1e-8 for rate in rates))
