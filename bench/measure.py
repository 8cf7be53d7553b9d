"""Times every case in this process, and saves the samples as JSON. compare.py starts it."""

import importlib.metadata
import importlib.util
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import contenders
import shapes
import torch
import truestep.optim
from contenders import Model, in_training
from turns import Timer, take_turns

HAS_DEEPSPEED = importlib.util.find_spec("deepspeed") is not None


@dataclass(frozen=True)
class Kernel:
    name: str
    kind: Any = truestep.optim.AdamW
    options: dict[str, Any] = field(default_factory=dict)
    slots: tuple[str, ...] = ("m", "v")
    optax: str = "adamw"


@dataclass(frozen=True)
class Group:
    """Kernels that take turns with the same peers, on one model."""

    size: str
    shapes: list[shapes.Shape]
    kernels: tuple[Kernel, ...] = (Kernel("AdamW"),)
    dtype: torch.dtype = torch.float32
    pytorch: Any = torch.optim.AdamW
    with_check: bool = False


def groups() -> Iterator[Group]:
    large: list[shapes.Shape] = [(32 << 20,)]
    adamix = truestep.optim.Adamix
    nearest, stochastic = {"rounding": "nearest"}, {"rounding": "stochastic"}
    narrow_state = stochastic | {"state_dtype": torch.bfloat16}
    yield Group("32K", [(32 << 10,)])
    yield Group("1M", [(1 << 20,)])
    yield Group("400 x 1K", [(1 << 10,)] * 400)
    yield Group("ResNet-50", shapes.resnet50())
    yield Group("GPT-2", shapes.gpt2())
    float32 = (
        Kernel("AdamW"),
        Kernel("AdamW, bfloat16 state", options=narrow_state),
        Kernel("Adamix, bfloat16 state", adamix, narrow_state),
        Kernel("Adamix at gamma 0.37", adamix, {"gamma": 0.37}),
    )
    yield Group("32M", large, float32, with_check=True)
    bfloat16 = (
        Kernel("bfloat16 AdamW", options=nearest),
        Kernel("bfloat16 AdamW, stochastic", options=stochastic),
        Kernel("bfloat16 Adamix, stochastic", adamix, stochastic),
    )
    yield Group("32M", large, bfloat16, dtype=torch.bfloat16)
    one_state = (
        Kernel("RMSprop", truestep.optim.RMSprop, slots=("v",), optax="rmsprop"),
        Kernel("Lion", truestep.optim.Lion, slots=("m",), optax="lion"),
    )
    yield Group("32M", large, one_state, pytorch=torch.optim.RMSprop)


def peers_of(group: Group, model: Model) -> dict[str, Timer]:
    """Those that are torch.optim classes."""
    peers = {"PyTorch foreach": in_training(group.pytorch, model, foreach=True)}
    if group.pytorch is not torch.optim.AdamW:
        return peers | {"PyTorch loop": in_training(group.pytorch, model, foreach=False)}
    peers["PyTorch fused"] = in_training(group.pytorch, model, fused=True)
    if HAS_DEEPSPEED:
        from deepspeed.ops.adam import DeepSpeedCPUAdam

        options = {"weight_decay": 0.01, "fp32_optimizer_states": False}  # as AdamW's
        peers["DeepSpeed"] = in_training(DeepSpeedCPUAdam, model, **options)
    return peers


def measure(group: Group, build: Path, rounds: int, folder: Path) -> Iterator[dict[str, object]]:
    model = Model(group.shapes, group.dtype)
    peers = peers_of(group, model)
    timers = dict(peers)
    for name in dict.fromkeys(kernel.optax for kernel in group.kernels):
        timers[name] = contenders.jitted_optax(name, model)
    for kernel in group.kernels:
        state_dtype = kernel.options.get("state_dtype", group.dtype)
        timers[kernel.name] = in_training(kernel.kind, model, **kernel.options)
        timers[f"copy {kernel.name}"] = contenders.copy_loop(
            build, model, kernel.slots, state_dtype
        )
    if group.with_check:
        timers |= contenders.check_commands(build, model, folder)

    seconds = take_turns(timers, rounds)
    for kernel in group.kernels:
        keys = {peer: peer for peer in peers}
        keys |= {"truestep": kernel.name, "copy": f"copy {kernel.name}", "Optax": kernel.optax}
        if group.with_check and kernel is group.kernels[0]:
            keys |= {"check": "check", "typed check": "typed check"}
        samples = {
            who: [1e9 * s / model.elements for s in seconds[key]] for who, key in keys.items()
        }
        yield {"kernel": kernel.name, "size": group.size, "ns": samples}


def main(build: str, rounds: str, only: str, folder: str) -> None:
    rows: list[dict[str, object]] = []
    for group in groups():
        if any(only in f"{kernel.name}, {group.size}" for kernel in group.kernels):
            print(f"  {group.kernels[0].name}, {group.size}", file=sys.stderr)
            rows += measure(group, Path(build), int(rounds), Path(folder))
    names = {"PyTorch": "torch", "DeepSpeed": "deepspeed", "Optax": "optax", "JAX": "jax"}
    if not HAS_DEEPSPEED:
        del names["DeepSpeed"]
    peers = ", ".join(f"{name} {importlib.metadata.version(key)}" for name, key in names.items())
    samples = {"peers": peers, "threads": torch.get_num_threads(), "rows": rows}
    Path(folder, "samples.json").write_text(json.dumps(samples))


if __name__ == "__main__":
    main(*sys.argv[1:])
