"""PyTorch's fused CPU optimizers ignore strides. Exits 1 while that is so."""

import sys

import torch


def moved(name: str, fused: bool, layout: str, dtype: torch.dtype) -> list[int]:
    """The places in memory that one gradient element moves."""
    memory = torch.zeros(4, 6, dtype=dtype)
    param = torch.nn.Parameter(memory.t() if layout == "transposed" else memory[:, ::2])
    param.grad = torch.zeros(param.shape, dtype=dtype)
    param.grad[0, 1] = 1
    getattr(torch.optim, name)([param], lr=0.5, fused=fused, **eps(name)).step()
    return list(memory.flatten().nonzero().flatten().tolist())


def eps(name: str) -> dict[str, float]:
    return {} if name == "SGD" else {"eps": 0.01}  # the default is 0 in float16


is_faulty = False
for name in "SGD", "Adagrad", "Adam", "AdamW":
    for dtype in torch.float32, torch.bfloat16, torch.float16:
        for layout in "transposed", "sliced":
            loop, fused = (moved(name, on, layout, dtype) for on in (False, True))
            print(f"{name}, {dtype}, {layout}: the loop moves {loop}, and fused moves {fused}")
            is_faulty |= loop != fused
sys.exit(is_faulty)
