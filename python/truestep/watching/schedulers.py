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
_OTHER_LR = (
    "the scheduler is at its step, but lr is not what it had set. Building or replaying a "
    "scheduler after optimizer.load_state_dict() does that, as does loading the state alone"
)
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
    moved = [_moved(was, now) for was, now in pairs if was["step"] != now["step"]]
    told = [f"in the scheduler, {', '.join(changes)}"] if changes else []
    if not moved and any(was["lr"] != now["lr"] for was, now in zip(saved, found, strict=True)):
        told.append(_OTHER_LR)
    return ScheduleComparison(moved, told)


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
