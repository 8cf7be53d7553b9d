"""Where a job's LR schedulers stand, at a checkpoint and on resuming from it."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

from torch.optim import Optimizer

from truestep.closures import variables_of
from truestep.watching.findings import SCHEDULE_NOT_LOADED, Mismatch
from truestep.watching.resumed_settings import GroupSettings, changed_settings, numbers_in
from truestep.watching.wording import counted

Position = dict[str, Any]
_FLOAT32_UNIT = 2.0**-24
_STRAY = Mismatch(
    "inconclusive",
    SCHEDULE_NOT_LOADED,
    "the scheduler sets the lr of another optimizer over the same tensors, and not of the one that "
    "steps them",
    next="Build the scheduler again whenever you build the optimizer again.",
)


class ScheduleComparison(NamedTuple):
    mismatches: list[Mismatch]
    changes: list[str]  # that a job may mean
    #: lr is loaded with the optimizer's state, so lost or stale state explains this.
    other_lr: Mismatch | None = None


def unwrapped(scheduler: Any) -> Any:
    """Accelerate wraps a scheduler in one of its own."""
    return getattr(scheduler, "scheduler", scheduler)


def _shape(scheduler: Any) -> GroupSettings:
    """What state_dict() leaves out of a LambdaLR: its function. That is read, and never called."""
    function: Any = next(iter(getattr(scheduler, "lr_lambdas", ())), None)
    shape = {"its class": type(scheduler).__name__}
    if isinstance(function, functools.partial):
        shape |= numbers_in(function.keywords)
        function = function.func
    if inspect.isfunction(function):
        shape |= {"its function": function.__name__} | numbers_in(variables_of(function))
    return shape


def _position(scheduler: Any) -> Position:
    """Adafactor's lr may be None."""
    lrs = [float(group.get("lr") or 0) for group in scheduler.optimizer.param_groups]
    return {"step": int(scheduler.last_epoch), "lr": lrs, "shape": _shape(scheduler)}


def positions_of(schedulers: Sequence[Any]) -> list[Position] | None:
    """None if some scheduler does not count as PyTorch's do."""
    counts = all(hasattr(one, "last_epoch") for one in schedulers)
    return list(map(_position, schedulers)) if counts else None


def _mismatch(was: Position, now: Position) -> Mismatch | None:
    lrs = [(a, b) for a, b in zip(was["lr"], now["lr"], strict=False) if a != b]
    how_much = "lr is right at this step, but later ones may not be"
    if lrs:
        how_much = "lr was {:g} at the checkpoint, and is {:g}".format(*lrs[0])
    if was["step"] != now["step"]:
        text = f"the scheduler was saved at its step {was['step']:,}, and is at {now['step']:,}"
        return Mismatch("fail", SCHEDULE_NOT_LOADED, text, how_much=how_much)
    if not any(abs(a - b) > _FLOAT32_UNIT * abs(a) for a, b in lrs):  # a tensor may hold it
        return None
    advice = (
        "Unless you meant that, build the scheduler first, and then load both its state_dict and "
        "the optimizer's."
    )
    text = f"the scheduler is at its step, but {how_much}"
    return Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text, next=advice)


def compare_schedules(
    saved: list[Position] | None, schedulers: Sequence[Any]
) -> ScheduleComparison | None:
    """None if the checkpoint does not describe these schedulers."""
    found = positions_of(schedulers)
    if saved is not None and len(saved) > len(schedulers):
        had = counted(len(saved), "scheduler")
        text = f"the job had {had} when the checkpoint was saved, and now has {len(schedulers)}"
        return ScheduleComparison([Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text)], [])
    if saved is None or found is None or len(saved) != len(found):
        return None
    pairs = zip(saved, found, strict=True)
    changes = changed_settings(*([one.get("shape", {}) for one in side] for side in (saved, found)))
    told = [f"in the scheduler, {', '.join(changes)}"] if changes else []
    mismatches = [*filter(None, (_mismatch(*pair) for pair in pairs))]
    moved = [one for one in mismatches if one.severity == "fail"]
    return ScheduleComparison(moved, told, None if moved else next(iter(mismatches), None))


def is_a_step_further(saved: list[Position] | None, schedulers: Sequence[Any]) -> bool:
    """As in a loop that steps its scheduler at the top, before the optimizer."""
    steps = [one["step"] + 1 for one in saved or ()]
    return steps == [one.last_epoch for one in schedulers]


def has_gone_back(saved: list[Position] | None, schedulers: Sequence[Any]) -> bool:
    pairs = zip(saved or (), schedulers, strict=False)
    return any(getattr(one, "last_epoch", was["step"]) < was["step"] for was, one in pairs)


def left_on_another_optimizer(schedulers: Sequence[Any], optimizer: Optimizer) -> list[Mismatch]:
    """A scheduler writes to the groups that it was built on, whoever steps their tensors now."""
    groups = optimizer.param_groups
    held = {id(x) for group in groups for x in group["params"]}
    firsts = [one.optimizer.param_groups[0] for one in schedulers]
    on_its_tensors = [group for group in firsts if held & {*map(id, group["params"])}]
    drives_it = any(first is group for first in on_its_tensors for group in groups)
    return [_STRAY] if on_its_tensors and not drives_it else []


def look_for_a_restart(step: int, schedulers: Sequence[Any]) -> ScheduleComparison | None:
    """All that the job's step alone can show."""
    if step == 0 or all(getattr(one, "last_epoch", None) != 0 for one in schedulers):
        return None
    text = f"the job resumed at step {step:,}, and its scheduler is at step 0"
    return ScheduleComparison([Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text)], [])
