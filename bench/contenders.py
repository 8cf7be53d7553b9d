"""What the benchmark times. Each maker returns a function that takes one step and waits for it."""

import ctypes
import itertools
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import optax
import torch
from safetensors.torch import save_file
from shapes import Shape

Step = Callable[[], object]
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


class StepArguments(ctypes.Structure):
    _fields_ = (
        ("t", ctypes.c_int64),
        ("grad_scale", ctypes.c_double),
        ("skip", ctypes.c_int32),
        ("buffer_is_new", ctypes.c_int32),
    )


class Model:
    """Weights near 0.02 and gradients near 0.001. All contenders but Optax share this memory."""

    def __init__(self, shapes: list[Shape], dtype: torch.dtype) -> None:
        torch.manual_seed(0)
        self.params = [(0.02 * torch.randn(shape)).to(dtype) for shape in shapes]
        for param in self.params:
            param.grad = (0.001 * torch.randn(param.shape)).to(dtype)
        self.elements = sum(param.numel() for param in self.params)


class TensorList:
    """A model with state, as the C interface takes it."""

    def __init__(self, model: Model, slots: tuple[str, ...], state_dtype: torch.dtype) -> None:
        self.arrays = [
            {"param": param, "grad": param.grad}
            | {slot: torch.zeros_like(param, dtype=state_dtype) for slot in slots}
            for param in model.params
        ]
        self.count = ctypes.c_size_t(len(self.arrays))
        self.buffers = (Buffers * len(self.arrays))()
        for buffers, arrays in zip(self.buffers, self.arrays, strict=True):
            for name, array in arrays.items():
                described = Buffer(array.data_ptr(), array.numel(), DTYPE_CODES[array.dtype])
                setattr(buffers, name, described)


def our_kernel(build: Path, rule: str, tensors: TensorList) -> Step:
    library = ctypes.CDLL(str(build / "fast/libtruestep_kernels.so"))
    library.truestep_last_error.restype = ctypes.c_char_p
    stepper = ctypes.c_void_p()
    text = f"{rule} lr={LR}".encode()
    if library.truestep_cpu_stepper(text, ctypes.c_uint64(0), 0, ctypes.byref(stepper)):
        raise RuntimeError(library.truestep_last_error().decode())
    arguments = StepArguments(0, 1)
    pointer = ctypes.byref(arguments)

    def step() -> None:
        arguments.t += 1
        if library.truestep_cpu_step(stepper, tensors.buffers, tensors.count, pointer):
            raise RuntimeError(library.truestep_last_error().decode())

    return step


def copy_loop(build: Path, tensors: TensorList) -> Step:
    library = ctypes.CDLL(str(build / "bench/libmove_bytes.so"))
    return lambda: library.move_bytes(tensors.buffers, tensors.count, 0)


def pytorch(name: str, model: Model, **path: bool) -> Step:
    step: Step = getattr(torch.optim, name)(model.params, lr=LR, **path).step
    return step


def jitted_optax(name: str, model: Model) -> Step:
    """The parameters and the state are donated, so that XLA can step them in place."""

    def on_jax(tensor: torch.Tensor) -> Any:
        return jax.numpy.array(tensor.float().numpy(), str(tensor.dtype).removeprefix("torch."))

    optimizer = getattr(optax, name)(LR)
    params = [on_jax(param) for param in model.params]
    grads = [on_jax(param.grad) for param in model.params]
    held = params, optimizer.init(params)

    def update(held: Any, grads: Any) -> Any:
        updates, state = optimizer.update(grads, held[1], held[0])
        return optax.apply_updates(held[0], updates), state

    jitted = jax.jit(update, donate_argnums=0)

    def step() -> None:
        nonlocal held
        held = jitted(held, grads)
        held[0][-1].block_until_ready()  # one program writes them all

    return step


def check_command(build: Path, model: Model, folder: Path) -> Step:
    """A whole `truestep check`, from its start to a pass, of one fused step with hidden state."""
    before = [param.clone() for param in model.params]
    pytorch("AdamW", model, fused=True)()
    arrays = itertools.chain.from_iterable(
        ((f"{j}/param", torch.stack([old, new])), (f"{j}/grad", new.grad[None]))
        for j, (old, new) in enumerate(zip(before, model.params, strict=True))
    )
    trace = folder / "step.safetensors"
    save_file(dict(arrays), trace, {"rule": f"torch.adamw lr={LR}"})
    command = [str(build / "truestep"), "check", str(trace)]
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
