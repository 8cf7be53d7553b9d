"""On 16-bit weights, optimi's Ranger takes only alpha times a Lookahead move out of its Kahan
residual, so the next step makes the rest again. Its foreach path does not. Exits 1 while that is
so."""

import sys

import optimi
import torch

ends = []
for dtype, foreach in (torch.float32, False), (torch.bfloat16, True), (torch.bfloat16, False):
    param = torch.nn.Parameter(torch.zeros(1, dtype=dtype))
    optimizer = optimi.Ranger([param], lr=1.0, k=2, alpha=0.5, foreach=foreach)
    for _ in range(3):
        param.grad = torch.ones_like(param)
        optimizer.step()
    ends.append(param.item())
    print(f"{dtype}, foreach={foreach}: after three steps the weight is {ends[-1]}")
sys.exit(max(ends) - min(ends) > 0.05)
