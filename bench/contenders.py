"""What the CPU benchmark times. Each maker returns a turns.Timer."""

import ctypes
import itertools
import subprocess
import time
from pathlib import Path
from typing import Any

import jax
import optax
import torch
from safetensors.torch import save_file
from shapes import Shape
from turns import Timer, timer_of

LR = 1e-4
DTYPE_CODES = {torch.float32: 2, torch.bfloat16: 4}


class Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t), ("dtype", ctypes.c_int32))


class Buffers(ctypes.Structure):
    _fields_ = (
        *((name, Buffer) for name in ("param", "grad", "m", "v", "vmax", "buffer", "mean")),
        ("master", Buffer),
        ("id", ctypes.c_uint64),
    )


class Model:
    """Weights near 0.02 and gradients near 0.001. All contenders but Optax share this memory."""

    def __init__(self, shapes: list[Shape], dtype: torch.dtype) -> None:
        torch.manual_seed(0)
        self.params = [(0.02 * torch.randn(shape)).to(dtype) for shape in shapes]
        self.grads = [(0.001 * torch.randn(shape)).to(dtype) for shape in shapes]
        self.elements = sum(param.numel() for param in self.params)

    def renew_gradients(self) -> None:
        for param in self.params:
            param.grad = None
        for param, grad in zip(self.params, self.grads, strict=True):
            param.grad = grad.clone()


def in_training(kind: Any, model: Model, **options: Any) -> Timer:
    """A torch.optim class. Each step has new gradients and a new lr; only `step` is timed."""
    optimizer = kind(model.params, lr=LR, **options)

    def seconds_for(repeats: int) -> float:
        seconds = []
        for _ in range(1 + repeats):  # the first takes over the cache and the cores
            model.renew_gradients()
            optimizer.param_groups[0]["lr"] *= 0.9999
            start = time.perf_counter()
            optimizer.step()
            seconds.append(time.perf_counter() - start)
        return sum(seconds[1:]) / repeats

    return seconds_for


def copy_loop(build: Path, model: Model, slots: tuple[str, ...], state_dtype: torch.dtype) -> Timer:
    """Reads and writes the arrays of a step, and computes nothing."""
    tensors = [
        {"param": param, "grad": grad}
        | {slot: torch.zeros_like(param, dtype=state_dtype) for slot in slots}
        for param, grad in zip(model.params, model.grads, strict=True)
    ]
    described = (Buffers * len(tensors))()
    for buffers, arrays in zip(described, tensors, strict=True):
        for name, array in arrays.items():
            setattr(
                buffers, name, Buffer(array.data_ptr(), array.numel(), DTYPE_CODES[array.dtype])
            )
    library = ctypes.CDLL(str(build / "bench/libmove_bytes.so"))
    return timer_of(lambda: library.move_bytes(described, ctypes.c_size_t(len(tensors)), 0))


def jitted_optax(name: str, model: Model) -> Timer:
    """The parameters and the state are donated, so that XLA can step them in place."""

    def on_jax(tensor: torch.Tensor) -> Any:
        return jax.numpy.array(tensor.float().numpy(), str(tensor.dtype).removeprefix("torch."))

    optimizer = getattr(optax, name)(LR)
    params = [on_jax(param) for param in model.params]
    grads = [on_jax(grad) for grad in model.grads]
    held = params, optimizer.init(params)

    def update(held: Any, grads: Any) -> Any:
        updates, state = optimizer.update(grads, held[1], held[0])
        return optax.apply_updates(held[0], updates), state

    jitted = jax.jit(update, donate_argnums=0)

    def step() -> None:
        nonlocal held
        held = jitted(held, grads)
        held[0][-1].block_until_ready()  # one program writes them all

    return timer_of(step)


def check_commands(build: Path, model: Model, folder: Path) -> dict[str, Timer]:
    """A whole `truestep check`, from its start to a pass, of one fused step with hidden state.

    Its rule is given by name, and as a formula.
    """
    before = [param.clone() for param in model.params]
    model.renew_gradients()
    torch.optim.AdamW(model.params, lr=LR, fused=True).step()
    arrays = itertools.chain.from_iterable(
        ((f"{j}/param", torch.stack([old, new])), (f"{j}/grad", new.grad[None]))
        for j, (old, new) in enumerate(zip(before, model.params, strict=True))
    )
    trace = folder / "step.safetensors"
    save_file(dict(arrays), trace, {"rule": f"torch.adamw lr={LR}"})
    formula = folder / "adamw.rule"
    printing = [str(build / "truestep"), "rules", "--formula", f"torch.adamw lr={LR}"]
    formula.write_bytes(subprocess.check_output(printing))

    def timer(*more: str) -> Timer:
        command = [str(build / "truestep"), "check", str(trace), *more]
        return timer_of(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))

    return {"check": timer(), "typed check": timer("--rule", str(formula))}
