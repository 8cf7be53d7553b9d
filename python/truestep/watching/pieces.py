"""Which elements of a tensor a window judges, and where they really are."""

import math
from typing import NamedTuple

import numpy as np
import torch

from truestep.watching.copies import local

# Pieces begin at multiples of this, so a vector loop's body and tail fall as in the whole tensor.
_BLOCK = 256
_GOLDEN = (math.sqrt(5) - 1) / 2


class Piece(NamedTuple):
    """Elements `start` to `stop` of a shard whose axes are put in `order`, or else all of it."""

    name: str
    shape: tuple[int, ...]
    origin: tuple[int, ...]  # of the shard, in the whole tensor
    whole_shape: tuple[int, ...]
    order: tuple[int, ...] | None = None
    start: int = 0
    stop: int = 0

    @property
    def label(self) -> str:
        name = self.name if self.shape == self.whole_shape else f"{self.name} (shard)"
        return name if self.order is None else f"{name}[{self.start}:{self.stop}]"

    @property
    def sample_shape(self) -> tuple[int, ...]:
        return self.shape if self.order is None else (self.stop - self.start,)

    def cut(self, tensor: torch.Tensor) -> torch.Tensor:
        if self.order is None:
            return tensor.reshape(-1)
        tensor = tensor.permute(self.order)
        if tensor.is_contiguous():
            return tensor.view(-1)[self.start : self.stop]
        return tensor.take(torch.arange(self.start, self.stop, device=tensor.device))

    def index_of(self, element: int) -> list[int]:
        """The index in the whole tensor of one of the piece's elements."""
        order = self.order or range(len(self.shape))
        places = np.unravel_index(self.start + element, [self.shape[axis] for axis in order])
        index = list(self.origin)
        for axis, place in zip(order, places, strict=True):
            index[axis] += int(place)
        return index


def whole_piece(name: str, param: torch.Tensor) -> Piece:
    shape, origin = tuple(local(param).shape), (0,) * param.dim()
    if hasattr(param, "placements"):
        from torch.distributed.tensor._utils import compute_local_shape_and_global_offset

        _, origin = compute_local_shape_and_global_offset(
            param.shape, param.device_mesh, param.placements
        )
    if param.is_complex():
        return Piece(name, shape, (*origin, 0), (*param.shape, 2))
    return Piece(name, shape, tuple(origin), tuple(param.shape))


def body_and_tail(whole: Piece, param: torch.Tensor, window: int) -> list[Piece]:
    """In the order of memory, where a kernel's tail is. The body moves from window to window."""
    size = math.prod(whole.shape)
    blocks = size // _BLOCK
    if blocks < 3:
        return [whole]
    strides = local(param).stride()
    order = tuple(sorted(range(len(strides)), key=lambda axis: -strides[axis]))
    body = _BLOCK * int(window * _GOLDEN % 1 * (blocks - 1))
    return [
        whole._replace(order=order, start=body, stop=body + _BLOCK),
        whole._replace(order=order, start=_BLOCK * (blocks - 1), stop=size),
    ]
