"""State whose values are not plain numbers of a format that the oracle has: mostly quantised."""

import numbers
from typing import Any

import torch
from torch.optim import Optimizer

from truestep import codes
from truestep.arrays import FORMATS
from truestep.watching.copies import local

DTYPES = {getattr(torch, name) for name in FORMATS}


def opaque_kind(value: Any) -> str | None:
    """What it is, if it may hold numbers in a form of its own."""
    if not isinstance(value, torch.Tensor):
        is_plain = value is None or isinstance(value, numbers.Number | str)
        return None if is_plain else type(value).__name__
    if type(value) is not torch.Tensor or value.dtype not in DTYPES:
        value = local(value)
    if type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return type(value).__name__  # its dtype is only an appearance
    if value.layout is not torch.strided:
        return str(value.layout)
    is_a_count = value.numel() == 1 and value.element_size() > 1
    return None if value.dtype in DTYPES or is_a_count else str(value.dtype)


def state_of(optimizer: Optimizer, param: torch.Tensor, has_a_codec: bool) -> dict[str, Any]:
    """With a codec, codes and scales are entries of their own."""
    state = optimizer.state.get(param, {})  # it is a defaultdict, and looking must not add to it
    return dict(codes.unwrapped(state.items())) if has_a_codec else state


def opaque_parts(param: torch.Tensor, state: dict[str, Any], has_a_codec: bool) -> str:
    """Names them for a report, or is empty."""
    coded = codes.scale_keys(state) if has_a_codec else {}
    kinds = {
        key: opaque_kind(x)
        for key, x in ({"the weight": param} | state).items()
        if key not in coded
    }
    return ", ".join(f"{key} is {kind}" for key, kind in kinds.items() if kind)
