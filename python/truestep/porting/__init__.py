"""Compares two optimizers, and writes the code that makes the second step as the first does."""

import json
import os
from typing import Any

from _truestep import core

from truestep.arguments import kind_of, rule_from, whole_number
from truestep.errors import InputError
from truestep.porting.configuration import Configuration, Group
from truestep.reports import Difference
from truestep.subjects import framework_of, is_transformation


def diff(
    first: Any,
    second: Any,
    *,
    scheduler: Any = None,
    scheduler_interval: int | None = None,
    around: str = "",
) -> Difference:
    """Says how two optimizers differ, and how to make the second take the first's steps.

    Either may be a rule string, a pasted call, or a live object: a PyTorch optimizer or its LR
    scheduler, a Keras optimizer, or an Optax transformation. Live objects are not changed.

    Args:
        first: A, the configuration that you have.
        second: B. A bare name, such as "optax.adamw", ports A to that optimizer.
        scheduler: The LR scheduler of a PyTorch A. By default the one that was built on it is
            found. False ignores any schedule of A's, and takes its base or peak lr.
        scheduler_interval: How many optimizer steps lie between two calls of `scheduler.step()`:
            1, or the steps in an epoch.
        around: Words for what your loop does around A, such as "clip_global_norm=1".

    Returns:
        The differences, and B's best arguments as a `rule`, as `code` and as a `setup` script.

    Example:
        >>> found = truestep.diff("torch.optim.AdamW(model.parameters(), lr=3e-4)", "optax.adamw")
        >>> found.agreement, found.code
        ('exact', 'optax.adamw(learning_rate=0.0003, weight_decay=0.01)')
    """
    if not isinstance(around, str):
        raise InputError(f"around is words such as 'clip_global_norm=1', not {kind_of(around)}")
    if scheduler_interval is not None:
        scheduler_interval = whole_number("scheduler_interval", scheduler_interval, 1)
        if not (_is_torch(first) or _is_torch(second)):
            raise InputError("scheduler_interval is for a live PyTorch optimizer or scheduler")
    a = _configuration_of(first, scheduler, scheduler_interval).with_words(around)
    b = _configuration_of(second, None, scheduler_interval)
    pairs = [(rule_from(x.rule), rule_from(y.rule), x.ranks) for x, y in _pairs(a, b)]
    is_fitted = a.is_fitted or b.is_fitted
    text, json_text = (
        core.diff(*pairs[0][:2], is_fitted)
        if len(pairs) == 1
        else core.diff_groups(pairs, is_fitted)
    )
    notes = [f"{name}: {note}" for name, side in (("A", a), ("B", b)) for note in side.notes]
    text += "".join(f"\nnote on {core.printable(note)}" for note in notes)
    return Difference(text, json.loads(json_text) | {"notes": notes})


def _is_torch(given: Any) -> bool:
    return hasattr(given, "get_last_lr") or framework_of(type(given)) == "torch"


def _configuration_of(given: Any, scheduler: Any, interval: int | None) -> Configuration:
    if hasattr(given, "get_last_lr"):
        given, scheduler = given.optimizer, given if scheduler is None else scheduler
    framework = framework_of(type(given))
    if framework == "torch":
        from truestep.porting.torch_groups import read_torch

        return read_torch(given, scheduler, interval)
    if scheduler not in (None, False):
        raise InputError("scheduler is for a PyTorch optimizer; others hold their schedules")
    if framework == "keras":
        from truestep.porting.keras_config import read_keras

        return read_keras(given, scheduler is None)
    if is_transformation(given):
        from truestep.porting.optax_chain import read_optax

        return read_optax(given, scheduler is None)
    if not isinstance(given, str | os.PathLike):
        raise InputError(
            "diff takes a rule such as 'torch.adamw lr=1e-3', or an optimizer that is built "
            f"already, not {kind_of(given)}"
        )
    return Configuration([Group(os.fspath(given))])


def _pairs(a: Configuration, b: Configuration) -> list[tuple[Group, Group]]:
    """One rule stands for all of the other side's groups."""
    if len(b.groups) == 1:
        return [(one, b.groups[0]) for one in a.groups]
    if len(a.groups) == 1:
        return [(a.groups[0]._replace(ranks=one.ranks), one) for one in b.groups]
    if [one.ranks for one in a.groups] != [one.ranks for one in b.groups]:
        raise InputError(
            f"A's {len(a.groups)} parameter groups and B's {len(b.groups)} do not hold tensors of "
            "the same ranks in the same order. Give B as a name, such as 'torch.adamw'"
        )
    return list(zip(a.groups, b.groups, strict=True))
