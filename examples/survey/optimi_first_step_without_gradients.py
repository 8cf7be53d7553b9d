"""If no tensor of a group has a gradient at the first step, as when it is frozen, optimi chooses
Triton for that group whatever its device. On a CPU, the step that has a gradient then raises.
Exits 1 while that is so. It needs Triton to be installed."""

import sys

import optimi
import torch

failed = False
for maker in optimi.Adan, optimi.Lion, optimi.SGD:
    x = torch.nn.Parameter(torch.ones(3))
    optimizer = maker([x], lr=0.1)
    optimizer.step()
    x.grad = torch.ones(3)
    try:
        optimizer.step()
    except (RuntimeError, ValueError) as error:
        print(f"{maker.__name__} has triton={optimizer.param_groups[0]['triton']}: {error}")
        failed = True
sys.exit(failed)
