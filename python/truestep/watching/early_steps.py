"""Steps that are taken before training, to make the state exist, and are then counted.

torch.distributed.checkpoint takes one to have something to load into. It does no harm if a
checkpoint then replaces what it left.
"""

import weakref
from typing import NamedTuple

import torch
from torch.optim import Optimizer

from truestep.watching.copies import local
from truestep.watching.fingerprints import (
    Fingerprints,
    has_state,
    held_by,
    highest_count,
    params_of,
    snapshot_of,
    state_tensors,
)
from truestep.watching.opaque import opaque_kind
from truestep.watching.wording import counted


class EarlyStep(NamedTuple):
    text: str
    had_an_lr: bool = False  # so that it may have been training, on a batch without a gradient


def _is_zero(tensors: list[torch.Tensor]) -> bool:
    return bool(tensors) and not any(opaque_kind(one) or local(one).any() for one in tensors)


def _all_state(optimizer: Optimizer) -> list[torch.Tensor]:
    return [t for param in params_of(optimizer) for t in state_tensors(optimizer, param).values()]


def has_only_zeros(optimizer: Optimizer) -> bool:
    """In all of its state, if it has any, and not only in the values of a fingerprint."""
    state = _all_state(optimizer)
    return not state or _is_zero(state)


def _has_an_lr(optimizer: Optimizer) -> bool:
    return any(group.get("lr") != 0 for group in optimizer.param_groups)


def _held_state(optimizer: Optimizer) -> Fingerprints:
    tensors = held_by(optimizer, [str(place) for place in range(len(params_of(optimizer)))])
    prints = snapshot_of(optimizer, tensors, None).fingerprints()
    return {name: one._replace(weights=b"") for name, one in prints.items()}


class Allocations:
    def __init__(self) -> None:
        self._open: weakref.WeakSet[Optimizer] = weakref.WeakSet()
        self._left: weakref.WeakKeyDictionary[Optimizer, tuple[Fingerprints, bool]]
        self._left = weakref.WeakKeyDictionary()  # and whether the step had an lr

    def begin(self, optimizer: Optimizer, is_new: bool) -> bool:
        """Whether the step only allocates: it has no state, and every gradient is zero. With an
        lr that is asked only of a first step, since plain SGD never has state."""
        self._open.discard(optimizer)
        is_first = is_new and optimizer not in self._left
        if optimizer.state or (_has_an_lr(optimizer) and not is_first):
            return False
        if _is_zero([param.grad for param in params_of(optimizer) if param.grad is not None]):
            self._open.add(optimizer)
        return optimizer in self._open

    def end(self, optimizer: Optimizer) -> None:
        if optimizer in self._open:
            self._open.remove(optimizer)
            self._left[optimizer] = _held_state(optimizer), _has_an_lr(optimizer)
        else:
            self._left.pop(optimizer, None)

    def early_step(self, optimizer: Optimizer, is_new: bool, counts: bool) -> EarlyStep | None:
        """What such a step has left for the one that begins. `counts`: the rule reads a counter."""
        if not is_new and optimizer not in self._left:
            return None
        held = _held_state(optimizer)
        count = int(highest_count(held)) if counts else 0
        late = f", so the first step of training counts as step {count + 1}" if count else ""
        left, had_an_lr = self._left.get(optimizer, (None, False))
        if held == left and (count or has_state(held)):
            text = (
                "a step was taken with every gradient zero, as get_optimizer_state_dict takes one, "
                f"and nothing was loaded over the state that it left{late}"
            )
            return EarlyStep(text, had_an_lr)
        if count and not has_state(held) and _is_zero(_all_state(optimizer)):
            text = f"the counter has {counted(count, 'step')} that left all the state zero{late}"
            return EarlyStep(text)
        return None
