"""PyTorch's Rprop documents that a step size stays as it is where the product of two gradients is
0, as at the first step. The code clamps it there too. Exits 1 while that is so."""

import sys

import torch

param = torch.nn.Parameter(torch.zeros(1))
param.grad = torch.ones(1)
torch.optim.Rprop([param], lr=0.25, step_sizes=(0.5, 50)).step()
print(f"the documented first step is -0.25, and it is {param.item()}")
sys.exit(param.item() != -0.25)
