"""The device, stream, workspace and scalars that a kernel runs with."""

import contextlib
from typing import Any, ClassVar

import torch
from _truestep import kernels

from truestep.errors import InputError, Unsupported
from truestep.graphs import is_capturing
from truestep.optim._devices import HOST, READER, is_device_scalar
from truestep.optim._recipe import Recipe, number


class Refusals:
    """A flag in pinned memory, which the device sets when a scalar that only it saw is unusable."""

    _kept: ClassVar[list[torch.Tensor]] = []  # a queued step or a graph can outlive its optimizer

    def __init__(self) -> None:
        self._flag: torch.Tensor | None = None

    def address(self, is_emulated: bool) -> int:
        if self._flag is None:
            if is_capturing():  # which pinning would break
                return 0
            with torch.inference_mode(False):
                self._flag = torch.zeros(
                    1, dtype=torch.int32, device="cpu", pin_memory=not is_emulated
                )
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
    """A call of the CPU's kernels."""

    device = "cpu"
    skips_on_device = False

    def __init__(self, call: kernels.Call, lr: Any, grad_scale: Any) -> None:
        """Reads the scalars that are not None."""
        self.call = call
        if lr is not None:
            call.set_lr(number("lr", lr))
        if grad_scale is not None:
            call.set_grad_scale(number("grad_scale", grad_scale))

    def check(self) -> None:
        self.call.check()

    def squared_norms(self) -> torch.Tensor:
        """Of the call's own tensors."""
        norms = torch.zeros(len(self.call.places), dtype=torch.float64, device=self.device)
        self.call.write_norms(READER, norms)
        return norms.cpu()

    def step(self, squared_norms: torch.Tensor | None) -> None:
        """`squared_norms` has one for each of the optimizer's parameters."""
        own = None if squared_norms is None else squared_norms[self.call.places].to(self.device)
        self.call.step(READER, own)


class CudaLaunch(Launch):
    """A call of the CUDA kernels, on its device's current stream."""

    def __init__(
        self,
        call: kernels.Call,
        recipe: Recipe,
        grad_scale: Any,
        found_inf: Any,
        refusals: Refusals,
    ) -> None:
        stream, is_emulated = 0, call.device == HOST
        self._on_device: contextlib.AbstractContextManager[object] = contextlib.nullcontext()
        if not is_emulated:
            self.device, self._on_device = f"cuda:{call.device}", torch.cuda.device(call.device)
            with self._on_device:
                if is_capturing():
                    _require_replayable(call, recipe)
            stream = torch.cuda.current_stream(call.device).cuda_stream
        # PyTorch reuses freed memory only later on the same stream, so these may go at once.
        self._workspace = torch.empty(call.workspace_bytes, dtype=torch.uint8, device=self.device)
        call.set_queue(stream, self._workspace.data_ptr(), len(self._workspace))
        scalars: list[Any] = [recipe.device_lr, grad_scale, found_inf]
        if recipe.stays_on_device:
            self._placed = [x.to(self.device) if is_device_scalar(x) else None for x in scalars]
            lr, scale, skip = (0 if x is None else x.data_ptr() for x in self._placed)
            call.set_device_scalars(lr, scale, skip, refusals.address(is_emulated))
            scalars = [None if is_device_scalar(x) else x for x in scalars]
            self.skips_on_device = skip != 0
        super().__init__(call, *scalars[:2])

    def check(self) -> None:
        with self._on_device:
            super().check()

    def squared_norms(self) -> torch.Tensor:
        with self._on_device:
            return super().squared_norms()

    def step(self, squared_norms: torch.Tensor | None) -> None:
        with self._on_device:
            super().step(squared_norms)


def _require_replayable(call: kernels.Call, recipe: Recipe) -> None:
    if recipe.takes_a_norm:
        raise Unsupported("a CUDA graph cannot capture this step, whose norm is added on the host")
    if call.counts_on_host:
        raise Unsupported(
            "a CUDA graph would replay this step with one step count: give capturable=True, or "
            "fused=True to a class that lacks it"
        )
