"""timm's MADGRAD accepts eps=0, but with momentum=0 its first step is then 0/0, whatever the
gradient. Exits 1 while that is so."""

import sys

import torch
from timm.optim import MADGRAD

param = torch.nn.Parameter(torch.ones(2))
param.grad = torch.ones(2)
MADGRAD([param], momentum=0, eps=0).step()
print(param.data)
sys.exit(bool(param.isnan().any()))
