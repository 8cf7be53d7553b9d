"""Hands the arrays of NumPy, PyTorch, JAX and Keras to the core, with their bits unchanged."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from _truestep import core

from truestep import codes
from truestep.errors import InputError

FORMATS = ("float64", "float32", "bfloat16", "float16")


class Raw(NamedTuple):
    """An array in host memory. NumPy has no bfloat16, so those are held as 16-bit integers.

    Codes are bytes, and so are those of FP8.
    """

    dtype: str
    bits: npt.NDArray[Any]

    def doubles(self) -> npt.NDArray[np.float64]:
        bits = self.bits
        if self.dtype == "bfloat16":
            bits = (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)
        return np.array(bits, dtype=np.float64, order="C")


def raw(name: str, value: Any) -> Raw:
    """A view where that is possible. A list of arrays is stacked."""
    if isinstance(value, list | tuple) and any(hasattr(row, "dtype") for row in value):
        return stacked(name, [raw(name, row) for row in value])
    if value is None:
        raise InputError(f"{name} is None; leave out a tensor that has no gradient")
    torch = sys.modules.get("torch")
    if type(value).__module__.startswith("keras"):
        value = getattr(value, "value", value)
    if torch and isinstance(value, torch.Tensor):
        if value.layout != torch.strided or value.is_meta or hasattr(value, "to_local"):
            raise InputError(f"{name} is a sparse, meta or distributed tensor; give a dense one")
        value = value.detach().cpu().resolve_conj().resolve_neg()
        if value.dtype == torch.bfloat16:
            return Raw("bfloat16", value.view(torch.int16).numpy().view(np.uint16))
        if codes.holds_codes(value):
            value = value.view(torch.uint8)
    if np.ma.isMaskedArray(value):
        raise InputError(f"{name} is a masked array; give its values")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from error
    if codes.holds_codes(array):
        return Raw("uint8", array.view(np.uint8))
    if array.dtype.kind in "iu":
        return Raw("int64", array.astype(np.int64))
    if array.dtype.name not in FORMATS:
        raise InputError(f"{name} holds {array.dtype}, and not one of {', '.join(FORMATS)}")
    if array.dtype.name == "bfloat16":
        return Raw("bfloat16", array.view(np.uint16))
    return Raw(array.dtype.name, array.astype(array.dtype.name, copy=False))


def stacked(name: str, rows: list[Raw]) -> Raw:
    for row in rows:
        require_alike(name, rows[0], row)
    return Raw(rows[0].dtype, np.stack([row.bits for row in rows]))


def require_alike(name: str, first: Raw, other: Raw) -> None:
    before, after = (f"{one.dtype} {list(one.bits.shape)}" for one in (first, other))
    if before != after:
        raise InputError(f"{name} changes from {before} to {after}")


def flattened(arrays: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Raw]]:
    """The key of a nested mapping is a prefix."""
    for key, value in codes.unwrapped(arrays.items()):
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from flattened(value, name + "/")
        elif isinstance(value, list | tuple) and value and all(map(codes.is_wrapped, value)):
            rows = [dict(codes.unwrapped([(name, row)])) for row in value]
            yield from ((part, raw(part, [row[part] for row in rows])) for part in rows[0])
        elif isinstance(value, list | tuple) and any(isinstance(row, Mapping) for row in value):
            for tensor, series in _series_by_tensor(name, value).items():
                yield f"{prefix}{tensor}/{key}", series
        else:
            yield name, raw(name, value)


def _series_by_tensor(name: str, steps: Sequence[Any]) -> dict[str, Raw]:
    """From a list with one {tensor's name: array} for each step."""
    rows = [by_name(step) if isinstance(step, Mapping) else {} for step in steps]
    for number, row in enumerate(rows):
        if odd := sorted(row.keys() ^ rows[0].keys()):
            raise InputError(
                f"only one of {name}[0] and {name}[{number}] has {odd[0]!r}; "
                "every step needs the same tensors"
            )
    return {x: stacked(f"{x}/{name}", [row[x] for row in rows]) for x in rows[0]}


def by_name(arrays: Mapping[Any, Any]) -> dict[str, Raw]:
    result: dict[str, Raw] = {}
    for name, array in flattened(arrays):
        if result.setdefault(name, array) is not array:
            raise InputError(f"two arrays are called {name}")
    return result


def to_core(arrays: Mapping[str, Raw]) -> core.Arrays:
    result = core.Arrays()
    for name, (dtype, bits) in arrays.items():
        name = name.encode(errors="backslashreplace").decode()
        result.add(name, bits.shape, dtype, np.ascontiguousarray(bits).reshape(-1).view(np.uint8))
    return result
