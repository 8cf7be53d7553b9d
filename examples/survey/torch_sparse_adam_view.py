"""PyTorch's SparseAdam steps the wrong memory if a vector is a view into a larger buffer and its
gradient has one entry: on a CPU, adding a coalesced sparse tensor counts the storage offset twice.
Exits 1 while that is so."""

import sys

import torch

buffer = torch.zeros(8)
param = torch.nn.Parameter(buffer[2:4])
param.grad = torch.tensor([1.0, 0.0]).to_sparse()
torch.optim.SparseAdam([param], lr=1).step()
moved = buffer.nonzero().flatten().tolist()
print(f"the gradient is for element [2] of the buffer, and the step moves {moved}")

plain = torch.zeros(8)
plain[2:4].add_(torch.ones(2).to_sparse())
print(f"add_ of ones to elements 2 and 3 gives {plain.tolist()}")
sys.exit(moved != [2])
