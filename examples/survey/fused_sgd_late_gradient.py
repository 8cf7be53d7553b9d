"""PyTorch's fused SGD with momentum raises when a tensor's first gradient comes after another's, as
when a layer is unfrozen. Exits 1 while that is so. It takes a device, such as cuda."""

import sys

import torch

torch.set_default_device(sys.argv[1] if len(sys.argv) > 1 else "cpu")
early, late = torch.nn.Parameter(torch.zeros(3)), torch.nn.Parameter(torch.zeros(3))
optimizer = torch.optim.SGD([early, late], lr=1, momentum=0.5, fused=True)
early.grad = torch.ones(3)
optimizer.step()
late.grad = torch.ones(3)
try:
    optimizer.step()
except TypeError as error:
    sys.exit(f"the second step raises: {error}")
print("both steps were taken")
