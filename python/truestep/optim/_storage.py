"""How a group stores its results: the options that PyTorch's classes lack."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict

import torch

from truestep import arrays
from truestep.errors import InputError

Group = dict[str, Any]

DTYPES = {name: getattr(torch, name) for name in arrays.FORMATS}
FORMATS = {dtype: name for name, dtype in DTYPES.items()}


class StorageOptions(TypedDict, total=False):
    """A group has these keys only if they were given, so that by default it has PyTorch's."""

    state_dtype: torch.dtype | str | None
    rounding: Literal["nearest", "stochastic"] | None
    master_weights: bool
    seed: int | None


class Storage(NamedTuple):
    """What is None is left to the kernels."""

    state_format: str | None
    rounding: str | None
    master_weights: bool
    seed: int | None

    @property
    def profile(self) -> str:
        """As the end of a rule string."""
        return (
            (f" state={self.state_format}" if self.state_format else "")
            + (f" rounding={self.rounding}" if self.rounding else "")
            + (" master=float32" if self.master_weights else "")
        )

    def has_master(self, param: torch.Tensor) -> bool:
        return self.master_weights and param.dtype in (torch.bfloat16, torch.float16)


def storage_of(group: Mapping[str, Any]) -> Storage:
    given = group.get("state_dtype")
    state_format = FORMATS.get(given, given)
    if state_format is not None and state_format not in DTYPES:
        raise InputError(f"state_dtype={given!r} is not one of {', '.join(DTYPES)}")
    rounding = group.get("rounding")
    if rounding not in (None, "nearest", "stochastic"):
        raise InputError(f"rounding={rounding!r} is neither 'nearest' nor 'stochastic'")
    seed = group.get("seed")
    if seed is not None and not (isinstance(seed, int) and 0 <= seed < 2**64):
        raise InputError(f"seed={seed!r} is not an int from 0 to 2**64 - 1")
    return Storage(state_format, rounding, bool(group.get("master_weights")), seed)


def name_the_state_dtype(group: Group) -> None:
    """A name keeps a checkpoint's groups plain data."""
    if "state_dtype" in group:
        group["state_dtype"] = storage_of(group).state_format


def holds(outer: torch.dtype, inner: torch.dtype) -> bool:
    """Whether every value of `inner` is a value of `outer`."""
    return inner in FORMATS and bool(outer == inner or outer.itemsize > inner.itemsize)
