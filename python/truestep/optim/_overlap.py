"""A tensor that is stepped through a copy would overwrite the step of any that it overlaps."""

import types
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from truestep.errors import InputError

Named = tuple[str, torch.Tensor]


def require_apart(copied: Sequence[Named], params: Iterable[Named]) -> None:
    """A parameter that is copied is in both, under one name."""
    tensors = dict(params) | dict(copied)
    through_a_copy = {name for name, _ in copied}
    spans = sorted(
        (tensor.get_device(), *_span(tensor), name)
        for name, tensor in tensors.items()
        if tensor.numel() > 0
    )
    for k, (device, _, end, name) in enumerate(spans):
        for later in range(k + 1, len(spans)):
            other_device, begin, _, other = spans[later]
            if other_device != device or begin >= end:
                break
            if through_a_copy & {name, other} and np.shares_memory(
                _outline(tensors[name]), _outline(tensors[other])
            ):
                raise InputError(f"{name} overlaps {other}")


def _span(tensor: torch.Tensor) -> tuple[int, int]:
    axes = zip(tensor.shape, tensor.stride(), strict=True)
    elements = 1 + sum((size - 1) * stride for size, stride in axes)
    return tensor.data_ptr(), tensor.data_ptr() + elements * tensor.element_size()


def _outline(tensor: torch.Tensor) -> "np.ndarray[tuple[int, ...], np.dtype[np.void]]":
    """An array with the same addresses. It is never read, so they may be a device's."""
    interface = {
        "version": 3,
        "data": (tensor.data_ptr(), True),
        "typestr": f"|V{tensor.element_size()}",
        "shape": tuple(tensor.shape),
        "strides": tuple(stride * tensor.element_size() for stride in tensor.stride()),
    }
    return np.asarray(types.SimpleNamespace(__array_interface__=interface))
