"""Where tensors lie, and the device, stream and workspace that a kernel runs with."""

import contextlib
from collections.abc import Sequence

import torch
from _truestep import kernels

from truestep.errors import Unsupported
from truestep.optim._storage import FORMATS

HOST = -1

EMULATES_CUDA = False
"""For tests: CPU tensors take the CUDA path, and the kernels' source runs on the host."""


def has_kernels(device: torch.device) -> bool:
    return bool(device.type == "cpu" or (device.type == "cuda" and not torch.version.hip))


def describe(tensor: torch.Tensor) -> tuple[int, int, str, Sequence[int], Sequence[int]] | None:
    """For a PyTorch before 2.10, which lacks DLPack's C functions."""
    is_strided = tensor.layout == torch.strided and not tensor.is_nested
    if not (is_strided and tensor.dtype in FORMATS and has_kernels(tensor.device)):
        return None
    address, device = tensor.data_ptr(), tensor.get_device()
    return address, device, FORMATS[tensor.dtype], tuple(tensor.shape), tensor.stride()


PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
READER = kernels.Reader(
    PLAIN_TYPES, getattr(torch.Tensor, "__dlpack_c_exchange_api__", None), describe
)


class Launch:
    """A call, on its device's current stream."""

    def __init__(self, call: kernels.Call) -> None:
        self.call = call
        self._device = "cpu"
        self._on_device: contextlib.AbstractContextManager[object] = contextlib.nullcontext()
        stream = 0
        if call.device != HOST:
            self._device = f"cuda:{call.device}"
            self._on_device = torch.cuda.device(call.device)
            with self._on_device:
                if torch.cuda.is_current_stream_capturing():
                    raise Unsupported("a CUDA graph would replay this step with one step count")
                stream = torch.cuda.current_stream().cuda_stream
        if size := call.workspace_bytes:
            # PyTorch reuses freed memory only later on the same stream, so this may go at once.
            self._workspace = torch.empty(size, dtype=torch.uint8, device=self._device)
            call.set_queue(stream, self._workspace.data_ptr(), size)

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
