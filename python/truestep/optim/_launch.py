"""The device, stream, workspace and scalars that a kernel runs with."""

import contextlib
from typing import Any, ClassVar, NamedTuple

import torch
from _truestep import kernels

from truestep.errors import InputError, Unsupported
from truestep.graphs import is_capturing
from truestep.optim._devices import HOST, READER, is_device_scalar
from truestep.optim._recipe import Recipe, number

_ON_THE_HOST = contextlib.nullcontext()


class Scaling(NamedTuple):
    """What GradScaler has set on the optimizer. Either may be None."""

    grad_scale: Any
    found_inf: Any


class Refusals:
    """A flag in pinned memory, which the device sets when a scalar that only it saw is unusable."""

    _kept: ClassVar[list[torch.Tensor]] = []  # a queued step or a graph can outlive its optimizer

    def __init__(self) -> None:
        self._flag: torch.Tensor | None = None

    def address(self, is_emulated: bool) -> int:
        if self._flag is None:
            if is_capturing():  # which pinning would break
                return 0
            self._flag = torch.zeros(1, dtype=torch.int32, device="cpu", pin_memory=not is_emulated)
            self._kept.append(self._flag)
        return int(self._flag.data_ptr())

    def raise_any(self) -> None:
        if self._flag is not None and self._flag.item():
            self._flag.zero_()
            raise InputError(
                "the device refused an earlier step, and left those tensors as they were: its lr, "
                "grad_scale or step count was negative, not a number, or out of range"
            )


class Launch:
    """A call, on its device's current stream."""

    def __init__(
        self, call: kernels.Call, recipe: Recipe, scaling: Scaling, refusals: Refusals
    ) -> None:
        self.call = call
        self.skips_on_device = False
        self._device = "cpu"
        self._on_device: contextlib.AbstractContextManager[object] = _ON_THE_HOST
        lr, grad_scale = recipe.device_lr, scaling.grad_scale
        if size := call.workspace_bytes:
            self._make_queue(size, recipe)
            if recipe.stays_on_device:
                given = lr, grad_scale, scaling.found_inf
                lr, grad_scale, found_inf = self._leave_to_the_device(given, refusals)
                self.skips_on_device = found_inf is None
        if lr is not None or grad_scale is not None:
            call.set_scalars(
                None if lr is None else number("lr", lr),
                1.0 if grad_scale is None else number("grad_scale", grad_scale),
            )

    def check(self) -> None:
        with self._on_device:
            self.call.check()

    def squared_norms(self) -> torch.Tensor:
        """Of the call's own tensors."""
        norms = torch.zeros(len(self.call.places), dtype=torch.float64, device=self._device)
        with self._on_device:
            self.call.write_norms(READER, norms)
        return norms.cpu()

    def step(self, squared_norms: torch.Tensor | None) -> None:
        """`squared_norms` has one for each of the optimizer's parameters."""
        own = None if squared_norms is None else squared_norms[self.call.places].to(self._device)
        with self._on_device:
            self.call.step(READER, own)

    def _make_queue(self, size: int, recipe: Recipe) -> None:
        stream = 0
        if (device := self.call.device) != HOST:
            self._device = f"cuda:{device}"
            self._on_device = torch.cuda.device(device)
            with self._on_device:
                if is_capturing():
                    _require_replayable(recipe)
                stream = torch.cuda.current_stream(device).cuda_stream
        # PyTorch reuses freed memory only later on the same stream, so this may go at once.
        self._workspace = torch.empty(size, dtype=torch.uint8, device=self._device)
        self.call.set_queue(stream, self._workspace.data_ptr(), size)

    def _leave_to_the_device(self, scalars: tuple[Any, ...], refusals: Refusals) -> list[Any]:
        """Returns the scalars, with None for each that the kernel will read for itself."""
        self._scalars = [x.to(self._device) if is_device_scalar(x) else None for x in scalars]
        lr, grad_scale, skip = (0 if x is None else x.data_ptr() for x in self._scalars)
        flag = refusals.address(is_emulated=self.call.device == HOST)
        self.call.set_device_scalars(lr, grad_scale, skip, flag)
        return [
            x if placed is None else None for x, placed in zip(scalars, self._scalars, strict=True)
        ]


def _require_replayable(recipe: Recipe) -> None:
    if recipe.takes_a_norm:
        raise Unsupported("a CUDA graph cannot capture this step, whose norm is added on the host")
    if recipe.counts_steps and not recipe.stays_on_device:
        raise Unsupported(
            "a CUDA graph would replay this step with one step count: give capturable=True, or "
            "fused=True to a class that lacks it"
        )
