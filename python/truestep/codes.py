"""Quantised state as the libraries keep it: an array of codes, and one of scales beside it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from _truestep import core

_OF_CODES = ("uint8", "float8_e4m3fn")


def _inside(value: Any) -> tuple[Any, Any] | None:
    """torchao keeps both in one tensor, which claims the dtype and shape that they stand for."""
    value = getattr(value, "_local_tensor", value)
    return (
        (value.codes, value.scale) if hasattr(value, "codes") and hasattr(value, "scale") else None
    )


def is_wrapped(value: Any) -> bool:
    return _inside(value) is not None


def unwrapped(entries: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """The same entries, but with such a tensor as its codes, and NAME_scale after it."""
    result: list[tuple[Any, Any]] = []
    for name, value in entries:
        if parts := _inside(value):
            result += zip((name, f"{name}_scale"), parts, strict=True)
        else:
            result.append((name, value))
    return result


def holds_codes(array: Any) -> bool:
    return str(getattr(array, "dtype", "")).removeprefix("torch.") in _OF_CODES


def scale_keys(state: Mapping[Any, Any]) -> dict[str, str]:
    """For each array of codes in unwrapped state, the key of its scales."""
    return {
        name: scales
        for name, value in state.items()
        if holds_codes(value)
        for scales in core.scale_names(str(name))
        if scales in state
    }


def have_the_layout(codes: Any, scales: Any, size: int, codec: core.Codec) -> bool:
    """Whether these can be the codec's, for so many elements. 4-bit codes may be two to a byte."""
    count = math.prod(codes.shape)
    is_packed = 2 * count == size and len(codec.book(False)) == 16
    return (
        (count == size or is_packed)
        and math.prod(scales.shape) == codec.blocks_in(size)
        and codec.is_float8 == ("float8" in str(codes.dtype))
    )
