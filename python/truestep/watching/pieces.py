"""Which elements of a tensor a window judges, and where they really are."""

import math
from typing import NamedTuple

import numpy as np
import torch
from _truestep import core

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

    def cut_codes(self, codes: torch.Tensor) -> torch.Tensor:
        """One for each element. Of two in a byte, the even element's is the high one."""
        codes, size = codes.view(torch.uint8).reshape(-1), math.prod(self.shape)
        start, stop = (0, size) if self.order is None else (self.start, self.stop)
        if codes.numel() == size:
            return codes[start:stop]
        pairs = codes[start // 2 : stop // 2]
        return torch.stack([pairs >> 4, pairs & 15], dim=1).view(-1)

    def cut_scales(self, scales: torch.Tensor, codec: core.Codec) -> torch.Tensor:
        if self.order is None:
            return scales.reshape(-1)
        return scales.reshape(-1)[self.start // codec.block_size : codec.blocks_in(self.stop)]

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


def _largest_at(flat: torch.Tensor) -> int:
    """Without the copy that abs would make."""
    return int(max(flat.argmax(), flat.argmin(), key=lambda at: abs(float(flat[at]))))


class Placement:
    """Where one window's pieces lie. Hidden state is carried from step to step, so they stay."""

    def __init__(self, window: int, judged: set[str], resolved: set[str]) -> None:
        self.window, self.judged, self._resolved = window, set(judged), set(resolved)
        self._kept: dict[Piece, list[Piece]] = {}
        self._latest: dict[Piece, list[Piece]] = {}

    def pieces(self, whole: Piece, param: torch.Tensor, codec: core.Codec | None) -> list[Piece]:
        self._latest[whole] = self._kept.get(whole) or self._choose(whole, param, codec)
        return self._latest[whole]

    def keep(self) -> None:
        """After the step: before it, a closure may yet make another gradient."""
        self._kept |= self._latest

    def _choose(self, whole: Piece, param: torch.Tensor, codec: core.Codec | None) -> list[Piece]:
        """In the order of memory, where a kernel's tail is, or else in a codec's blocks."""
        size, length = math.prod(whole.shape), math.lcm(_BLOCK, codec.block_size if codec else 1)
        tail = size // length - 1
        if tail < 2:
            return [whole]
        strides = local(param).stride()
        order = tuple(sorted(range(len(strides)), key=lambda axis: 0 if codec else -strides[axis]))
        blocks = {int(self.window * _GOLDEN % 1 * tail), tail}
        if whole.name not in self._resolved:  # most rows of an embedding have no gradient
            flat = local(param.grad).permute(order).reshape(-1)
            blocks.add(min(_largest_at(flat) // length, tail))
        return [
            whole._replace(
                order=order, start=length * at, stop=size if at == tail else length * (at + 1)
            )
            for at in sorted(blocks)
        ]
