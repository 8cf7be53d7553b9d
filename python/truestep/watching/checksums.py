"""A checksum of all of a tensor. A few values would miss an embedding, most of whose rows rest."""

import torch

from truestep.watching.copies import local
from truestep.watching.opaque import opaque_kind

_MOST_AT_ONCE = 1 << 22  # elements, which bounds the memory that it takes


def checksum(tensor: torch.Tensor, cast_to: torch.dtype | None = None) -> int:
    """The sum of the values' bits in float32. It is exact, and so is the same in any layout and on
    any device. It is 0 for zeros, and for what cannot be read."""
    if opaque_kind(tensor.data) or tensor.numel() == 0:
        return 0
    return int(_sum_of_bits(local(tensor.data), cast_to))


def _sum_of_bits(tensor: torch.Tensor, cast_to: torch.dtype | None) -> torch.Tensor:
    if tensor.numel() <= _MOST_AT_ONCE:
        return tensor.to(cast_to or tensor.dtype).float().view(torch.int32).sum()
    longest = max(range(tensor.ndim), key=tensor.size)
    first, second = tensor.chunk(2, longest)
    return _sum_of_bits(first, cast_to) + _sum_of_bits(second, cast_to)
