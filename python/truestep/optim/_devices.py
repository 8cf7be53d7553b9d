"""Where tensors lie, and which kernels step them."""

from collections.abc import Sequence

import torch
from _truestep import kernels

from truestep.optim._storage import FORMATS

HOST = -1

EMULATES_CUDA = False
"""For tests: CPU tensors take the CUDA path, and the kernels' source runs on the host."""


def has_kernels(device: torch.device) -> bool:
    return bool(device.type == "cpu" or (device.type == "cuda" and not torch.version.hip))


def takes_cuda_path(tensor: torch.Tensor) -> bool:
    return bool(tensor.is_cuda or EMULATES_CUDA)


def is_device_scalar(value: object) -> bool:
    """Whether a kernel can read it where it lies, so that the host need not wait for it."""
    return (
        isinstance(value, torch.Tensor)
        and takes_cuda_path(value)
        and value.dtype == torch.float32
        and value.numel() == 1
    )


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
