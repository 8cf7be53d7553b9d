"""schedulefree's Closure optimizers move every parameter towards z for the closure, but move back
only those that got a gradient. The others drift in each step. Exits 1 while that is so."""

import sys

import schedulefree
import torch

is_faulty = False
for name in "SGD", "AdamW", "RAdam":
    param = torch.nn.Parameter(torch.zeros(1))
    optimizer = getattr(schedulefree, f"{name}ScheduleFreeClosure")([param], lr=0.1)
    for _ in range(20):
        param.grad = torch.ones(1)
        optimizer.step(lambda: None)
    before, param.grad = param.item(), None
    for _ in range(20):
        optimizer.step(lambda: None)
    print(f"{name}: 20 steps without a gradient take {before:.4f} to {param.item():.4f}")
    is_faulty |= abs(param.item() - before) > 1e-4
sys.exit(is_faulty)
