"""Where a job's LR schedulers stand, at a checkpoint and on resuming from it."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

from truestep.closures import variables_of
from truestep.watching.findings import SCHEDULE_NOT_LOADED, Mismatch
from truestep.watching.resumed_settings import GroupSettings, changed_settings, numbers_in
from truestep.watching.wording import counted

Position = dict[str, Any]


class ScheduleComparison(NamedTuple):
    mismatches: list[Mismatch]
    changes: list[str]  # that a job may mean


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


def _moved(was: Position, now: Position) -> Mismatch:
    text = f"the scheduler was saved at its step {was['step']:,}, and is at {now['step']:,}"
    how_much = "lr is right at this step, but later ones may not be"
    if changes := [(a, b) for a, b in zip(was["lr"], now["lr"], strict=False) if a != b]:
        how_much = "lr was {:g} at the checkpoint, and is {:g}".format(*changes[0])
    return Mismatch("fail", SCHEDULE_NOT_LOADED, text, how_much=how_much)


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
    return ScheduleComparison(
        [_moved(was, now) for was, now in pairs if was["step"] != now["step"]],
        [f"in the scheduler, {', '.join(changes)}"] if changes else [],
    )


def look_for_a_restart(step: int, schedulers: Sequence[Any]) -> ScheduleComparison | None:
    """All that the job's step alone can show."""
    if step == 0 or all(getattr(one, "last_epoch", None) != 0 for one in schedulers):
        return None
    text = f"the job resumed at step {step:,}, and its scheduler is at step 0"
    return ScheduleComparison([Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text)], [])
