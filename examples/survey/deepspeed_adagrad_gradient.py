"""DeepSpeedCPUAdagrad writes its update over the gradient, but only in the elements that are left
after its last whole SIMD block. So .grad is then part gradient and part update. Exits 1 while the
step changes it."""

import sys

import torch
from deepspeed.ops.adagrad import DeepSpeedCPUAdagrad

param = torch.nn.Parameter(torch.zeros(67))
param.grad = torch.ones(67)
DeepSpeedCPUAdagrad([param], lr=0.5).step()
changed = (param.grad != 1).nonzero().flatten().tolist()
print(f"of 67 elements, the gradient has changed at {changed}; it ends {param.grad[-4:].tolist()}")
sys.exit(bool(changed))
