"""Reads a subject's codes and scales, if they can be those of the rule's codec."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from _truestep import core

from truestep import arrays
from truestep.codes import have_the_layout

_NIBBLE = 16


class Shown(NamedTuple):
    values: npt.NDArray[np.float64]
    scales: npt.NDArray[np.float64] | None = None


def shown_codes(codes: Any, scales: Any, size: int, codec: core.Codec) -> Shown | None:
    """One code for each element. State of another layout counts as hidden: the steps that it
    causes are still judged, and they tell how it differs."""
    blocks = arrays.raw("scales", scales).doubles().reshape(-1)
    if not codec.quantises(size) or not have_the_layout(codes, blocks, size, codec):
        return None
    numbers = arrays.raw("codes", codes).doubles().reshape(-1)
    if numbers.size != size:
        numbers = np.stack(np.divmod(numbers, _NIBBLE), axis=1).reshape(-1)
    count = len(codec.book(False))
    is_outside = numbers % 128 == 127 if codec.is_float8 else numbers >= count  # E4M3's NaN
    return None if is_outside.any() else Shown(numbers, blocks)
