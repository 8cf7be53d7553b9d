"""Checks the arguments that several functions share."""

import operator
import os
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from _truestep import core

from truestep.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def rule_from(text: object) -> core.Rule:
    if not isinstance(text, str):
        raise InputError(f"a rule is a string such as 'torch.adamw lr=1e-3', not {kind_of(text)}")
    return core.Rule(text)


def dtype_name(dtype: Any) -> str:
    """The format's name, from its own or from a dtype of NumPy, PyTorch or JAX."""
    if isinstance(dtype, type):
        dtype = np.dtype(dtype).name
    return core.format_named(str(dtype).removeprefix("torch."))


def optional_dtype(dtype: Any) -> str | None:
    return None if dtype is None else dtype_name(dtype)


def path_from(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file's name is a string or a path, not {kind_of(path)}")
    return Path(path)


def whole_number(name: str, value: Any, least: int, most: int = 2**63 - 1) -> int:
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not is_whole or not least <= operator.index(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return operator.index(value)


def kind_of(value: object) -> str:
    return "None" if value is None else f"an object of type {type(value).__name__}"
