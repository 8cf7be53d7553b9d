"""Quantised state as the libraries keep it: an array of codes, and one of scales beside it."""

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
