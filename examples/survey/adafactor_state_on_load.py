"""transformers' Adafactor keeps float32 state beside 16-bit weights, and loading rounds it to their
format. Exits 1 while that is so."""

import sys

import torch
from transformers import Adafactor

is_faulty = False
for dtype in torch.bfloat16, torch.float16:
    param = torch.nn.Parameter(torch.ones(3, dtype=dtype))
    param.grad = torch.full_like(param, 1e-4)
    saved, loaded = Adafactor([param]), Adafactor([param])
    saved.step()
    loaded.load_state_dict(saved.state_dict())
    before, after = (one.state[param]["exp_avg_sq"][0].item() for one in (saved, loaded))
    print(f"{dtype}: v is saved as {before}, and loaded as {after}")
    is_faulty |= before != after
sys.exit(is_faulty)
