"""optimi's Adan ignores adam_wd=True, since step() never passes it on: the weights are still
divided by 1 + lr * weight_decay. Exits 1 while that is so."""

import sys

import optimi
import torch

x = torch.nn.Parameter(torch.ones(1))
x.grad = torch.zeros(1)
optimi.Adan([x], lr=0.5, weight_decay=0.5, adam_wd=True).step()
print(f"x is {x.item():.2f}; Adam's decay gives 0.75, and Adan's 0.80")
sys.exit(x.item() != 0.75)
