"""AdamW as a Triton kernel, and a probe of it. Without a GPU it runs in Triton's interpreter.

python3 examples/triton_adamw.py [--gpu]

docs/kernel-guide.md explains it.
"""

import argparse
import os
import sys
from collections.abc import Iterable
from typing import Any

import torch
import truestep

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # which Triton reads as it is imported

import triton
import triton.language as tl

BLOCK = 1024


@triton.jit  # type: ignore[untyped-decorator, unused-ignore]
def adamw_kernel(  # type: ignore[no-untyped-def]  # Triton reads annotations as its own types
    param, grad, exp_avg, exp_avg_sq, size,
    lr, beta1, beta2, eps, weight_decay, c1, c2,
    block: tl.constexpr,
):  # fmt: skip
    i = tl.program_id(0).to(tl.int64) * block + tl.arange(0, block)
    inside = i < size
    x = tl.load(param + i, inside).to(tl.float32)
    g = tl.load(grad + i, inside).to(tl.float32)
    m = tl.load(exp_avg + i, inside).to(tl.float32)
    v = tl.load(exp_avg_sq + i, inside).to(tl.float32)
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g * g
    x = x * (1 - lr * weight_decay) - lr * (m / c1) / (tl.sqrt(v / c2) + eps)
    tl.store(param + i, x, inside)
    tl.store(exp_avg + i, m, inside)
    tl.store(exp_avg_sq + i, v, inside)


class TritonAdamW(torch.optim.Optimizer):  # type: ignore[misc, unused-ignore]
    def __init__(
        self,
        params: Iterable[Any],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
    ) -> None:
        super().__init__(params, dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay))

    def step(self) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                if param.grad is not None:
                    self._step_one(param.detach(), param.grad, self.state[param], group)

    def _step_one(
        self, param: torch.Tensor, grad: torch.Tensor, state: dict[str, Any], group: dict[str, Any]
    ) -> None:
        if not state:
            state |= {key: torch.zeros_like(param) for key in ("exp_avg", "exp_avg_sq")}
        arrays = param, grad, state["exp_avg"], state["exp_avg_sq"]
        if param.dtype == torch.float64 or not all(array.is_contiguous() for array in arrays):
            raise NotImplementedError("the kernel takes contiguous tensors of at most 32 bits")
        t = state["step"] = state.get("step", 0) + 1
        beta1, beta2 = group["betas"]
        c1, c2 = 1 - beta1**t, 1 - beta2**t
        scalars = group["lr"], beta1, beta2, group["eps"], group["weight_decay"], c1, c2
        grid = (triton.cdiv(param.numel(), BLOCK),)
        adamw_kernel[grid](*arrays, param.numel(), *map(float, scalars), BLOCK)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="refuses to use the interpreter")
    if parser.parse_args().gpu and not torch.cuda.is_available():
        parser.error("PyTorch has no GPU to use")
    if torch.cuda.is_available():
        report = truestep.probe(
            TritonAdamW,
            "torch.adamw compute=float32 approximate=2",
            dtypes=["float32", "bfloat16", "float16"],
            device="cuda",
        )
    else:  # the interpreter divides exactly, and does not round to bfloat16 as a GPU does
        report = truestep.probe(TritonAdamW, "torch.adamw")
    print(report)
    return {"pass": 0, "fail": 1, "inconclusive": 3}[report.verdict]


if __name__ == "__main__":
    sys.exit(main())
