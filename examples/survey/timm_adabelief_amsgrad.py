"""timm's AdaBelief ignores amsgrad=True while rectify is on, as it is by default: it keeps the
maximum, and then divides by the plain average. Exits 1 while that is so."""

import sys

import torch
from timm.optim import AdaBelief


def run(**options: bool) -> float:
    x = torch.nn.Parameter(torch.zeros(1))
    optimizer = AdaBelief([x], lr=0.1, betas=(0.5, 0.9), **options)
    for gradient in [100.0] + [1.0] * 50:
        x.grad = torch.tensor([gradient])
        optimizer.step()
    return float(x.item())


for rectify in False, True:
    plain, amsgrad = (run(rectify=rectify, amsgrad=on) for on in (False, True))
    print(f"rectify={rectify}: x is {plain} without amsgrad, and {amsgrad} with it")
sys.exit(plain == amsgrad)
