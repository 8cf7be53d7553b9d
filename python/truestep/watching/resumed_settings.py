"""What a job may rightly change at a resume, and its user would still want to be told of."""

from collections.abc import Mapping
from typing import Any

import torch
from torch.optim import Optimizer

from truestep.watching.wording import counted

_NO_SETTINGS = {"params", "param_names", "train_mode", "step", "k"}
_MOST_CHANGES = 4

GroupSettings = dict[str, str]


def _as_text(value: Any) -> str | None:
    if isinstance(value, tuple | list):
        parts = [_as_text(one) for one in value]
        return None if None in parts else f"({', '.join(map(str, parts))})"
    if isinstance(value, bool):
        return str(value)
    is_a_number = value.numel() == 1 if torch.is_tensor(value) else isinstance(value, int | float)
    return f"{float(value):g}" if is_a_number else None


def numbers_in(values: Mapping[Any, Any]) -> GroupSettings:
    return {
        str(key): text
        for key, value in values.items()
        if key not in _NO_SETTINGS and (text := _as_text(value)) is not None
    }


def settings_of(optimizer: Optimizer) -> list[GroupSettings]:
    return list(map(numbers_in, optimizer.param_groups))


def changed_settings(saved: list[GroupSettings], found: list[GroupSettings]) -> list[str]:
    """Each setting once, from the first group in which it differs."""
    changes: dict[str, str] = {}
    for was, now in zip(saved, found, strict=False):
        for key in was:
            if now.get(key, was[key]) != was[key]:
                changes.setdefault(key, f"{key} went from {was[key]} to {now[key]}")
    more = [f"and {counted(len(changes) - _MOST_CHANGES, 'more setting')}"]
    return [*changes.values()][:_MOST_CHANGES] + more * (len(changes) > _MOST_CHANGES)
