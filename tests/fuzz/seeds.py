"""Writes a few good inputs for each parser, into the folder that is named."""

import io
import json
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from traces import RULE, adamw, csv_lines, paired


def written(write, *arguments, **more):
    buffer = io.BytesIO()
    write(buffer, *arguments, **more)
    return buffer.getvalue()


trace = adamw((2, 2), steps=2) | {"step": np.arange(1, 3), "settings/lr": np.full(2, 0.01)}
table = "\n".join(csv_lines(adamw((2,), steps=2)))
short = "\n".join(csv_lines(adamw((2,), steps=2), lambda value: f"{value:g}"))
tensor = {"param": [1.5, float("nan")], "exp_avg": [0, "Infinity"], "v": [1, 2], "grad": None}
seeds = {
    "safetensors": [save(trace, {"rule": RULE}), save(paired(adamw((), 2, np.float16)))],
    "numpy": [
        written(np.savez, rule=RULE, **trace),
        written(np.savez_compressed, **trace),
        written(np.save, np.zeros((2, 3, 4), ">f4", "F")),
        written(np.save, np.zeros(3, "V2")),
    ],
    "csv": [
        table,
        ("Title\r\n\r\n" + short.replace(",", ";").replace(".", ",")).encode("utf-16"),
        '# step index param grad new_param lr\n"a" 0 0 0x1p-1 1,234.5 nan 1e-3',
        "step,param,grad,new_param,settings/eps,note\n1,1.000000,-0.5,0.9,1e-8,x\n",
        "case,index,new_param,new_m\n0,0,0.5,1e-3\n1,0,-0.250000,nan\n",
    ],
    "libsvm": ["+1 qid:3 1:0.5 3:-2e-1 # note\r\n-1 0:0x1p-2\n", "1 1:1".encode("utf-16")],
    "rule": [
        "torch.optim.AdamW(lr = 1e-3, betas=(0.9, 0.95), amsgrad=True, fused=None)",
        "import torch\nopt = optim.SGD([{'params': a, 'lr': 1_0}, dict(params=b)], 10,  # c\n)",
        "optax.chain(optax.clip(1), optax.adamw(optax.cosine_decay_schedule(1e-3, 9, alpha=.1),"
        " mask=lambda ps: jax.tree.map(lambda p: p.ndim > 1, ps))) compute=float32",
        "paper.adamix gamma=0.25 set=box(-inf,1) schedule=fixed-horizon horizon=9",
        "optax.adafactor state.m=bf16 rounding=stochastic master=float32 sum_depth=4",
        "paper.gd lr=0x1p-3 axis.decay=post weight_decay=0.1 set=halfspace(1,2,3)",
        "onnx.momentum R=1 beta=0.5 mode=nesterov",
    ],
    "formula": [
        *(path.read_bytes() for path in Path(__file__).parents[2].glob("examples/rules/*.rule")),
        "settings a=-1 p=.5 k=2\noptions o=true\nkind p=fraction\nstate z=a*x s\nclaim s>=0\n"
        "s+=global_norm(g)+row_mean(g^2)*col_sum(abs(z))/size(x)\nz-=exp(a/t)*log(1+s)^p\n"
        "x=where(o and not t>k or g==0,clamp(z,-inf,epsilon(x)),min(x,old(z)**3)*rank(x))",
    ],
    "gradients": [
        "# a period\n4\n-1\n-0x1p0\n",
        "g1;g2\r\n0,5;-1e-3\r\n2;3\r\n".encode("utf-16"),
        "g = 4, -1 (2 times), repeated",
        "g = (4, -1, -1), (0, 1, 2) (3 times)",
    ],
    "objective": [
        "(1 - x1)^2 + 100 * (x2 - x1^2)^2",
        "r = x - i / size(x) # a shift\nmean(abs(r)^1.5) + log(1 + exp(norm(r))) - cos(x1)",
        "sum(where(x > 0 and not i == 2, sqrt(x), clamp(x, -1, 1) * sign(x))) / max(x1, 2)",
    ],
    "reply": [
        json.dumps(tensor | {"capabilities": ["tensor_lists"], "name": "a", "damage": "b"})
        + "\n"
        + json.dumps({"tensors": [tensor, tensor]}),
        json.dumps({"unsupported": "why", "capabilities": {"loads_state": True}}),
    ],
}
for parser, inputs in seeds.items():
    folder = Path(sys.argv[1], parser)
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        data = content.encode() if isinstance(content, str) else content
        (folder / f"seed-{number}").write_bytes(data)
