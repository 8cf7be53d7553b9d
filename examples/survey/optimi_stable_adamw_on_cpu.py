"""Where Triton is installed, optimi's StableAdamW cannot step CPU weights with its defaults: it
asks whether Triton suits its parameters before it has listed any. Exits 1 while that is so."""

import sys

import optimi
import torch

param = torch.nn.Parameter(torch.ones(3))
param.grad = torch.ones(3)
optimizer = optimi.StableAdamW([param], lr=0.1)
try:
    optimizer.step()
except (RuntimeError, ValueError) as error:
    sys.exit(f"it chose triton={optimizer.param_groups[0]['triton']}, and raises: {error}")
print("the step was taken")
