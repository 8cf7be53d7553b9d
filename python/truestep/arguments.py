"""Checks the arguments that several functions share."""

import operator
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from _truestep import core

from truestep.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
_CODE_PATH = re.compile(r"\b(fused|foreach)\s*[=:]\s*(true|false)\b", re.IGNORECASE)


def formula(text: str) -> str:
    """Makes a rule from its equations.

    Args:
        text: The equations, as a `.rule` file would have them.

    Returns:
        A string that goes wherever a rule's name does. Settings may follow it.

    Example:
        >>> import truestep
        >>> sign_descent = truestep.formula("settings lr\\nx = x - lr * sign(g)")
        >>> truestep.Reference(sign_descent + " lr=0.25", [1.0]).step([3.0]).tolist()
        [0.75]
    """
    if not isinstance(text, str):
        raise InputError(f"a formula is a string of equations, not {kind_of(text)}")
    rule = "{" + text + "}"
    core.Rule(rule)
    return rule


def rule_from(text: object) -> core.Rule:
    if isinstance(text, os.PathLike):
        text = os.fspath(text)
    if not isinstance(text, str):
        raise InputError(f"a rule is a string such as 'torch.adamw lr=1e-3', not {kind_of(text)}")
    return core.Rule(text)


def optional_rule(text: object) -> core.Rule | None:
    return None if text is None else rule_from(text)


def options_from(options: object, rule: str | None) -> dict[str, Any]:
    """A rule that is pasted from PyTorch code may name the code path, which is then taken."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options is a dict of constructor arguments, not {kind_of(options)}")
    named = {key.lower(): value.lower() == "true" for key, value in _CODE_PATH.findall(str(rule))}
    return named | dict(options or {})


def ids_from(allow: object) -> list[str]:
    ids = [allow] if isinstance(allow, str) or not isinstance(allow, Iterable) else list(allow)
    if not all(isinstance(one, str) for one in ids):
        raise InputError(f"allow is a list of ids, such as ['formula/eps-scale'], not {allow!r}")
    return [str(one) for one in ids]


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
    with suppress(TypeError):  # an array of floats has __index__ too, and it raises
        if not isinstance(value, bool) and least <= operator.index(value) <= most:
            return operator.index(value)
    raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")


def kind_of(value: object) -> str:
    return "None" if value is None else f"an object of type {type(value).__name__}"
