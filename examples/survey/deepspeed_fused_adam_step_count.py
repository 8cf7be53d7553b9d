"""DeepSpeed's FusedAdam corrects a whole group by the step count of its last tensor that has a
gradient. So when that tensor joins late, as when a layer is unfrozen, the others' steps are wrong.
Under a constant gradient each of Adam's steps is lr. Exits 1 while one is not."""

import math
import sys

import torch
from deepspeed.accelerator import get_accelerator
from deepspeed.ops.adam import FusedAdam

torch.set_default_device(get_accelerator().device_name())
steps = []
for kind in torch.optim.Adam, FusedAdam:
    early, late = torch.nn.Parameter(torch.zeros(1)), torch.nn.Parameter(torch.zeros(1))
    optimizer = kind([early, late], lr=1.0)
    early.grad = torch.ones(1)
    for _ in range(1000):
        optimizer.step()
    early.data.zero_()
    late.grad = torch.ones(1)
    optimizer.step()
    steps.append(-early.item())
    print(f"{kind.__name__}: step 1001 moves the first tensor by {steps[-1]:.3f}")
sys.exit(not math.isclose(*steps, rel_tol=0.01))
