"""Reads a live PyTorch optimizer, with its groups and its LR scheduler."""

import bisect
import copy
import functools
import gc
from typing import Any

import torch
from torch.optim.lr_scheduler import LambdaLR, LinearLR, LRScheduler, SequentialLR

from truestep.arguments import kind_of
from truestep.errors import InputError, Unsupported
from truestep.porting.configuration import Configuration, Group, simplest
from truestep.porting.schedules import LEFT_OUT, fit
from truestep.watching.spec import OptimizerSpec

_WAY_OUT = "Give scheduler=False to port the rest, at the schedule's base lr"
_EVERY_STEP = ". It is taken to advance at each optimizer step; if not, give scheduler_interval"


def _scheduler_of(optimizer: Any) -> Any:
    """A scheduler refers to its optimizer, and leaves only `initial_lr` in return."""
    gc.collect()
    everything = (one for one in gc.get_objects() if issubclass(type(one), LRScheduler))
    found = [one for one in everything if getattr(one, "optimizer", None) is optimizer]
    inner = {id(part) for one in found for part in getattr(one, "_schedulers", ())}
    outer = [one for one in found if id(one) not in inner]
    if not outer and "initial_lr" in optimizer.param_groups[0]:
        raise InputError(
            "the optimizer's lr is scheduled, but by none of PyTorch's schedulers, and others such "
            f"as timm's cannot be read. {_WAY_OUT}, and say the schedule in words, as in "
            "around='warmup_steps=100 total_steps=1000'"
        )
    if len(outer) > 1:
        raise InputError(
            f"the optimizer's lr is scheduled, and {len(outer)} of PyTorch's schedulers refer to "
            f"it: name the one with scheduler=. {_WAY_OUT}"
        )
    return outer[0] if outer else None


def _lr_at(scheduler: Any, group: int, step: int) -> float:
    if type(scheduler) is SequentialLR:
        k = bisect.bisect_right(scheduler._milestones, step)
        return _lr_at(scheduler._schedulers[k], group, step - [0, *scheduler._milestones][k])
    if type(scheduler) is LambdaLR:
        return float(scheduler.base_lrs[group] * scheduler.lr_lambdas[group](step))
    if "_get_closed_form_lr" not in vars(type(scheduler)):
        raise Unsupported(f"a rule has no words for {type(scheduler).__name__}. {_WAY_OUT}")
    later = copy.copy(scheduler)
    later.last_epoch = step
    return float(later._get_closed_form_lr()[group])


def _interval_of(scheduler: Any, given: int | None) -> int:
    """Most of PyTorch's schedulers are made to count epochs, and nothing shows whether one does."""
    if given is not None:
        return given
    for part in getattr(scheduler, "_schedulers", [scheduler]):
        if type(part) not in (LambdaLR, LinearLR) and "_get_closed_form_lr" in vars(type(part)):
            raise InputError(
                f"{type(part).__name__} may count epochs or steps. Give scheduler_interval=1 if "
                "scheduler.step() follows every optimizer step, and else the steps in an epoch"
            )
    return 1


def read_torch(optimizer: Any, scheduler: Any, interval: int | None) -> Configuration:
    while isinstance(getattr(optimizer, "optimizer", None), torch.optim.Optimizer):
        optimizer = optimizer.optimizer  # Accelerate's wrapper
    if scheduler is None:
        scheduler = _scheduler_of(optimizer)
    elif scheduler is not False and getattr(scheduler, "optimizer", None) is not optimizer:
        raise InputError(f"scheduler must be one of this optimizer's, not {kind_of(scheduler)}")
    spec, name = OptimizerSpec(optimizer, None, None), type(optimizer).__name__
    if spec.dialect is None:
        raise Unsupported(f"there is no rule for {name}; truestep.identify({name}) may find one")
    notes, groups = [], []
    if spec.is_assumed:
        notes.append(f"{name} is assumed to step as {spec.dialect}; truestep.probe tests that")
    for k, group in enumerate(optimizer.param_groups):
        if unread := spec.beyond_the_rule(group, torch.float32) | spec.guessed(group):
            raise Unsupported(
                f"{', '.join(sorted(unread))} of {name} cannot be read into the rule "
                f"{spec.dialect}. Paste the call that builds it"
            )
        words = ""
        if scheduler:
            rate = functools.partial(_lr_at, scheduler, k)
            lr, words, note = fit(rate, scheduler, 2.0**-53, _interval_of(scheduler, interval))
            group = group | {"lr": lr}
            notes.append(note + (_EVERY_STEP if interval is None else ""))
        elif "initial_lr" in group:
            is_one_cycle = "min_lr" in group
            group = group | {"lr": group["max_lr" if is_one_cycle else "initial_lr"]}
            notes.append(LEFT_OUT.format("base that it scales"))
        rule = spec.rule_for(optimizer, group, torch.float32).text + words
        groups.append(Group(rule, sorted({x.ndim for x in group["params"]})))
    return Configuration(simplest(groups), list(dict.fromkeys(notes)))
