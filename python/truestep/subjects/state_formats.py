"""Finds state that is quantised, or not readable as numbers, under a rule without a codec."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from truestep import arrays

NO_CODEC = (
    "quantised state is modelled only by a rule with a codec, such as bitsandbytes.adamw8bit, "
    "torchao.adamw8bit or any with codec="
)
_DEPTH = 3  # of containers and wrappers around an array
_A_BYTE_OR_LESS = re.compile(r"(int|float)[1-8](?!\d)")


def _arrays_in(value: Any, depth: int = _DEPTH) -> Iterator[Any]:
    """Inner arrays come first, since a wrapper claims the dtype that it stands for."""
    if depth > 0:
        parts: Any = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {})
        parts = value if isinstance(value, Mapping) else parts
        for part in parts.values() if isinstance(parts, Mapping) else parts:
            yield from _arrays_in(part, depth - 1)
    if hasattr(value, "dtype") and len(getattr(value, "shape", ())) > 0:
        yield value


def _dtype_of(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _has_no_model(dtype: str, is_the_rules: bool, has_bfloat16: bool) -> bool:
    """Masks, counts and seeds do no harm, nor do the 16 bits that make a bfloat16 a float32."""
    if is_the_rules:
        return dtype not in arrays.FORMATS
    if dtype in ("int16", "uint16"):
        return not has_bfloat16
    return _A_BYTE_OR_LESS.search(dtype) is not None


def _is_readable(name: str, array: Any) -> bool:
    try:
        arrays.raw(name, array)
    except Exception:  # a tensor subclass may raise anything
        return False
    return True


def unmodelled_format(name: str, value: Any, is_the_rules: bool, has_bfloat16: bool) -> str | None:
    """How this entry of the state is kept, if truestep cannot model that.

    `is_the_rules` says that the entry has the name of one of the rule's state arrays.
    """
    for array in _arrays_in(value):
        dtype = _dtype_of(array)
        if _has_no_model(dtype, is_the_rules, has_bfloat16):
            wrapper = "" if array is value else f", in a {type(value).__name__}"
            return f"is kept as {dtype}{wrapper}"
        if array is value and dtype in arrays.FORMATS and not _is_readable(name, array):
            return f"is a {type(array).__name__} of {dtype} that cannot be read"
    return None
