"""Times every case in this process, and prints the samples as JSON. compare.py starts it."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import contenders
import jax
import optax
import shapes
import torch
from contenders import Model, Step, TensorList
from turns import take_turns

STOCHASTIC_STATE = "state=bfloat16 rounding=stochastic"


@dataclass(frozen=True)
class Kernel:
    name: str
    rule: str
    slots: tuple[str, ...] = ("m", "v")
    state: torch.dtype = torch.float32
    optax: str = "adamw"


@dataclass(frozen=True)
class Group:
    """Kernels that take turns with the same peers, on one model."""

    size: str
    shapes: list[shapes.Shape]
    kernels: tuple[Kernel, ...] = (Kernel("AdamW", "torch.adamw"),)
    dtype: torch.dtype = torch.float32
    pytorch: str = "AdamW"
    with_check: bool = False


def groups() -> Iterator[Group]:
    large: list[shapes.Shape] = [(32 << 20,)]
    half = torch.bfloat16
    yield Group("32K", [(32 << 10,)])
    yield Group("1M", [(1 << 20,)])
    yield Group("400 x 1K", [(1 << 10,)] * 400)
    yield Group("ResNet-50", shapes.resnet50())
    yield Group("GPT-2", shapes.gpt2())
    float32 = (
        Kernel("AdamW", "torch.adamw"),
        Kernel("AdamW, bfloat16 state", f"torch.adamw {STOCHASTIC_STATE}", state=half),
        Kernel("Adamix, bfloat16 state", f"paper.adamix {STOCHASTIC_STATE}", state=half),
    )
    yield Group("32M", large, float32, with_check=True)
    bfloat16 = (
        Kernel("bfloat16 AdamW", "torch.adamw", state=half),
        Kernel("bfloat16 AdamW, stochastic", "torch.adamw rounding=stochastic", state=half),
    )
    yield Group("32M", large, bfloat16, dtype=half)
    one_state = (
        Kernel("RMSprop", "torch.rmsprop", ("v",), optax="rmsprop"),
        Kernel("Lion", "optax.lion", ("m",), optax="lion"),
    )
    yield Group("32M", large, one_state, pytorch="RMSprop")


def seconds_for(step: Step, repeats: int) -> float:
    step()  # takes over the cache and the cores from the one before
    start = time.perf_counter()
    for _ in range(repeats):
        step()
    return (time.perf_counter() - start) / repeats


def measure(group: Group, build: Path, rounds: int, folder: Path) -> Iterator[dict[str, object]]:
    model = Model(group.shapes, group.dtype)
    paths = {"foreach": {"foreach": True}}
    paths |= (
        {"fused": {"fused": True}} if group.pytorch == "AdamW" else {"loop": {"foreach": False}}
    )
    steps = {
        f"PyTorch {path}": contenders.pytorch(group.pytorch, model, **options)
        for path, options in paths.items()
    }
    for name in dict.fromkeys(kernel.optax for kernel in group.kernels):
        steps[name] = contenders.jitted_optax(name, model)
    for kernel in group.kernels:
        tensors = TensorList(model, kernel.slots, kernel.state)
        steps[kernel.name] = contenders.our_kernel(build, kernel.rule, tensors)
        steps[f"copy {kernel.name}"] = contenders.copy_loop(build, tensors)
    if group.with_check:
        steps["check"] = contenders.check_command(build, model, folder)

    seconds = take_turns({key: partial(seconds_for, step) for key, step in steps.items()}, rounds)
    for kernel in group.kernels:
        keys = {key: key for key in steps if key.startswith("PyTorch")}
        keys |= {"truestep": kernel.name, "copy": f"copy {kernel.name}", "Optax": kernel.optax}
        if group.with_check and kernel is group.kernels[0]:
            keys["check"] = "check"
        samples = {
            who: [1e9 * s / model.elements for s in seconds[key]] for who, key in keys.items()
        }
        yield {"kernel": kernel.name, "size": group.size, "ns": samples}


def main(build: str, rounds: str, only: str) -> None:
    rows: list[dict[str, object]] = []
    for group in groups():
        if not any(only in f"{kernel.name}, {group.size}" for kernel in group.kernels):
            continue
        print(f"  {group.kernels[0].name}, {group.size}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            rows += measure(group, Path(build), int(rounds), Path(folder))
    peers = f"PyTorch {torch.__version__}, Optax {optax.__version__}, JAX {jax.__version__}"
    json.dump({"peers": peers, "threads": torch.get_num_threads(), "rows": rows}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
