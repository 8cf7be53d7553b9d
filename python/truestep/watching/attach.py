"""`truestep.watch`."""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch.optim import Optimizer

from truestep.errors import InputError
from truestep.watching.entry import Entry
from truestep.watching.options import options_from
from truestep.watching.resume import Resume
from truestep.watching.schedulers import positions_of, unwrapped
from truestep.watching.scope import Scope, innermost
from truestep.watching.watcher import Watch


def _schedulers_in(given: Any) -> list[Any] | None:
    if given is None:
        return None
    listed = given if isinstance(given, list | tuple) else [given]
    schedulers = list(map(unwrapped, listed))
    if positions_of(schedulers) is None:
        raise InputError("scheduler must count its steps in last_epoch, as PyTorch's own do")
    return schedulers


def watch(
    model: torch.nn.Module | Optimizer | None = None,
    optimizer: Optimizer | None = None,
    *,
    scheduler: Any = None,
    rule: str | None = None,
    every: int = 100,
    resumed_at: int | Mapping[str, Any] | None = None,
    expect_step: int | None = None,
    state: bool | None = None,
    allow: Iterable[str] = (),
) -> Watch:
    """Checks the optimizers that step `model`, from their next step on. Training is not changed.

    Args:
        model: Every optimizer that holds any of its parameters is watched.
        optimizer: Watch only this one, and those of its class that replace it.
        scheduler: The LR scheduler, or a list of them. A resume must then restore it too.
        rule: What the optimizer should compute, if its class does not say.
        every: The arithmetic of about three steps in this many is checked.
        resumed_at: The step that the job resumed at, by its own count, or 0 for a new job. Better,
            what `Watch.resume_info` returned when the checkpoint was saved.
        expect_step: The exact number that the optimizer's step counter should hold.
        state: For a class that truestep does not know, True holds its state to the rule too, and
            False judges only the weights.
        allow: The ids of known findings, which then do not keep the report from being `ok`.

    Returns:
        The watch. It ends when it is closed, or no longer referred to.

    Example:
        >>> with truestep.watch(model, resumed_at=checkpoint["step"]) as w:
        ...     train()
        >>> w.report().assert_ok()
    """
    if isinstance(model, Optimizer) and optimizer is None:
        model, optimizer = None, model
    if model is None and optimizer is None:
        raise InputError("watch needs a model, an optimizer, or both")
    if model is not None and not isinstance(model, torch.nn.Module):
        raise InputError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    if optimizer is not None and not isinstance(optimizer, Optimizer):
        given = f"the class {optimizer.__name__}" if isinstance(optimizer, type) else None
        given = given or type(optimizer).__name__
        raise InputError(f"optimizer must be a torch.optim.Optimizer, not {given}")
    options = options_from(rule, every, state, allow, expect_step)
    resume = None if resumed_at is None else Resume(Entry.of(resumed_at))
    return Watch(
        Scope(model, innermost(optimizer)), options, resume, schedulers=_schedulers_in(scheduler)
    )
