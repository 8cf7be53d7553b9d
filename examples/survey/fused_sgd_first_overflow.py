"""If GradScaler skips the first step, PyTorch's fused SGD goes on with a momentum buffer that it
never wrote. Exits 1 while that is so. It takes a device, such as cuda."""

import sys

import torch

torch.set_default_device(sys.argv[1] if len(sys.argv) > 1 else "cpu")
torch.use_deterministic_algorithms(True)  # fills new memory with NaN, so that its use shows


def after_an_overflow(fused: bool) -> float:
    param = torch.nn.Parameter(torch.zeros(1))
    optimizer = torch.optim.SGD([param], lr=1, momentum=0.5, fused=fused)
    scaler = torch.amp.GradScaler(param.device.type)
    for slope in float("inf"), 1.0:
        optimizer.zero_grad()
        scaler.scale(slope * param.sum()).backward()
        scaler.step(optimizer)
        scaler.update()
    return float(param.item())


loop, fused = after_an_overflow(False), after_an_overflow(True)
print(f"the loop gives {loop}, and fused gives {fused}")
sys.exit(loop != fused)
