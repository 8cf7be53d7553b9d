"""Whether a job that resumed in a new process has the optimizer state that it saved.

The job's step is enough to show state that is missing. It cannot show state from another step,
since an optimizer rightly counts less when steps were skipped. That takes `resume_info`, a digest
of the state which is saved with the checkpoint.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.optim import Optimizer

from truestep.arguments import whole_number
from truestep.errors import InputError
from truestep.watching import ranks
from truestep.watching.early_steps import has_only_zeros
from truestep.watching.findings import CHANGED, NOT_LOADED, UNEXPECTED_COUNT, Mismatch
from truestep.watching.fingerprints import held_by, highest_count, snapshot_of
from truestep.watching.scope import Scope
from truestep.watching.wording import counted

# torch.compile, DDP, FSDP and activation checkpointing add these to a tensor's name.
_WRAPPERS = re.compile(r"^module\.|\b(_orig_mod|_\w+_wrapped_module)\.")


class StateDigest(NamedTuple):
    """An optimizer's state, in a form that a checkpoint can hold."""

    steps: int | None  # None if it shows no counter
    is_blank: bool
    tensors: int  # whose state was seen
    values: str  # a hash of a few values of each


def key_of(optimizer: Optimizer, names: list[str]) -> str:
    """Tells a job's optimizers apart, in any process. Groups may be added after the first."""
    return f"{type(optimizer).__name__} of {_WRAPPERS.sub('', names[0])}"


def digest_of(optimizer: Optimizer, names: list[str]) -> StateDigest:
    with torch.no_grad():
        snapshot = snapshot_of(optimizer, held_by(optimizer, names), None)
    prints = snapshot.fingerprints()
    steps = int(highest_count(prints)) if snapshot.with_counter else None
    states = sorted(
        (_WRAPPERS.sub("", name), sorted(one.state.items(), key=str))
        for name, one in prints.items()
        if one.state
    )
    is_blank = not states and (
        steps == 0 or (not snapshot.has_opaque_state and has_only_zeros(optimizer))
    )
    values = hashlib.sha256(repr(states).encode()).hexdigest()[:16]
    return StateDigest(steps, is_blank, len(states), values)


def resume_info(scope: Scope, step: int, optimizers: Iterable[Optimizer]) -> dict[str, Any]:
    named = [(one, names) for one in optimizers if (names := scope.names(one))]
    keys = [key_of(*pair) for pair in named]
    digests = {
        key: digest_of(*pair)._asdict()
        for key, pair in zip(keys, named, strict=True)
        if keys.count(key) == 1
    }
    return {"step": step, "rank": ranks.own(), "world_size": ranks.count(), "optimizers": digests}


@dataclass
class Resume:
    """What a job says of the checkpoint that it resumed from."""

    step: int
    saved: dict[str, StateDigest] = field(default_factory=dict)
    saved_by: tuple[int, int] | None = None  # the rank and the world size
    #: Why an optimizer may rightly have no state, if it may.
    why_blank_may_be_right: str = ""
    #: `step` adds up the steps of several optimizers, and their counters come to it.
    counters_add_up: bool = False
    #: What to do about state that was not loaded, in the words of this job's trainer.
    next_if_lost: str = ""
    #: Found by a callback, and reported at the first step.
    other_mismatches: list[Mismatch] = field(default_factory=list)

    @classmethod
    def of(cls, given: object) -> "Resume":
        """From a step, or from what `resume_info` returned."""
        if not isinstance(given, Mapping):
            return cls(whole_number("resumed_at", given, 0))
        try:
            saved = {key: StateDigest(**one) for key, one in given["optimizers"].items()}
            step = whole_number("the step in resumed_at", given["step"], 0)
            return cls(step, saved, (given["rank"], given["world_size"]))
        except (KeyError, TypeError, AttributeError) as error:
            text = "resumed_at must be a step, or the dict that resume_info() returned"
            raise InputError(text) from error

    def needs_a_step_first(self, found: StateDigest, key: str) -> bool:
        """No state is right for plain SGD, so it is judged once the optimizer has made some."""
        return found.is_blank and not (key in self.saved and self.saved[key].is_blank)

    def can_date(self, found: StateDigest, key: str) -> bool:
        """Whether anything shows which step the state is from."""
        return found.is_blank or found.steps is not None or (key in self.saved and self._saved_here)

    def compare(self, found: StateDigest, key: str) -> Mismatch | None:
        if not found.is_blank and not self.why_blank_may_be_right:
            self.why_blank_may_be_right = "another optimizer has its state, so this one may be new"
        if key in self.saved:
            return self._with_saved(found, self.saved[key])
        return None if self.counters_add_up else self._with_the_step(found)

    @property
    def _saved_here(self) -> bool:
        """Other ranks may hold other shards, so they compare only the counter."""
        return self.saved_by == (ranks.own(), ranks.count())

    def _lost(self, steps: int | None) -> Mismatch:
        text = f"the job resumed at step {self.step:,}, but the optimizer began with no state"
        how_much = f"all that it had gathered in {counted(steps or self.step, 'step')} is missing"
        return Mismatch("fail", NOT_LOADED, text, how_much=how_much, next=self.next_if_lost)

    def _with_saved(self, found: StateDigest, saved: StateDigest) -> Mismatch | None:
        if found.is_blank:
            return None if saved.is_blank else self._lost(saved.steps)
        is_same = found.values == saved.values
        if found.steps != saved.steps and None not in (found.steps, saved.steps):
            text = f"the optimizer had counted {saved.steps:,} steps when the checkpoint was saved"
            how_much = f"its counter is {found.steps:,}, and should be {saved.steps:,}"
            if not is_same:
                text += f", but its state is from step {found.steps:,}"
                return Mismatch("fail", CHANGED, text, how_much=how_much)
            text += f", but its counter is now {found.steps:,}"
            cause = "counter/moved" if found.steps else "counter/reset"
            return Mismatch("fail", cause, text, how_much=how_much)
        if is_same or not self._saved_here:
            return None
        if found.tensors < saved.tensors and found.steps is not None:
            how_much = f"{found.tensors:,} tensors have state, and {saved.tensors:,} had"
            text = "some tensors lack the state that they had when the checkpoint was saved"
            return Mismatch("fail", NOT_LOADED, text, how_much=how_much)
        text = (
            "the state is not what the optimizer held when the checkpoint was saved. It is from "
            "another step or run, or was edited, or was cast to another dtype"
        )
        return Mismatch("fail", CHANGED, text, how_much="not measured: only a digest was saved")

    def _with_the_step(self, found: StateDigest) -> Mismatch | None:
        if found.is_blank:
            if not self.why_blank_may_be_right:
                return self._lost(None)
            text = (
                f"the job is at step {self.step:,}, and the optimizer began with no state. That "
                f"may be right: {self.why_blank_may_be_right}"
            )
            return Mismatch("inconclusive", NOT_LOADED, text)
        if found.steps in (None, self.step):
            return None
        text = (
            f"the job resumed at step {self.step:,}, and the optimizer has counted "
            f"{found.steps:,}. Its state may be from another checkpoint. Or some steps did not "
            "reach it, as when GradScaler skips them, or it had been used before"
        )
        advice = (
            "Check where the state came from. A checkpoint that was saved with a callback, or "
            "with resume_info(), settles this."
        )
        return Mismatch("inconclusive", UNEXPECTED_COUNT, text, next=advice)
