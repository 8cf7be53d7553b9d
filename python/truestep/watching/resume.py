"""Whether a job that resumed in a new process has the optimizer state that it saved.

The job's step is enough to show state that is missing. It cannot show state from another step,
since an optimizer rightly counts less when steps were skipped. That takes the checkpoint's entry.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from torch.optim import Optimizer

from truestep.watching.digests import Mark, StateDigest, digest_of, hash_by_name, key_of
from truestep.watching.entry import Entry
from truestep.watching.findings import (
    CAST_ON_LOAD,
    CHANGED,
    NOT_LOADED,
    OTHER_WEIGHTS,
    UNEXPECTED_COUNT,
    Mismatch,
)
from truestep.watching.resumed_settings import changed_settings
from truestep.watching.schedulers import ScheduleComparison
from truestep.watching.wording import counted

_SWAPPED = Mismatch(
    "fail",
    CHANGED,
    "the state is the checkpoint's, but some tensors have each other's",
    how_much="at least two tensors",
    next="Give the optimizer its parameters in the order that it had when it was saved: "
    "load_state_dict() matches them by position, not by name.",
)
_EDITED = Mismatch(
    "fail",
    CHANGED,
    "the state is not what the optimizer held when the checkpoint was saved. It is from another "
    "step or run, or was edited",
    how_much="not measured: only a digest was saved",
)
_CAST = Mismatch(
    "fail",
    CAST_ON_LOAD,
    "the state is the checkpoint's, cast to the dtype of the weights, as PyTorch's "
    "load_state_dict() does",
    how_much="one rounding of each value, to that dtype",
)
_OVERWRITTEN = Mismatch(
    "inconclusive",
    OTHER_WEIGHTS,
    "the checkpoint's weights were loaded, and something changed them before the first step",
    next="Look for code that sets weights when training begins, such as loading pretrained or "
    "averaged ones, and skip it on a resume.",
)
_OTHER_OR_MOVED = Mismatch(
    "inconclusive",
    OTHER_WEIGHTS,
    "the checkpoint's weights were not seen. That may be right, if they were loaded and then moved "
    "outside a step, as by a schedule-free optimizer's train()",
    next="Start the watch after the weights are loaded, and before anything moves them.",
)
_OTHER_WEIGHTS = Mismatch(
    "inconclusive",
    OTHER_WEIGHTS,
    "the weights are not those that the model held when the checkpoint was saved. They were not "
    "all loaded, or are from another step, or were cast or edited",
)


@dataclass
class Resume:
    """What a job says of the checkpoint that it resumed from."""

    entry: Entry
    #: Why an optimizer may rightly have no state, if it may.
    why_blank_may_be_right: str = ""
    #: The step adds up the steps of several optimizers, and their counters come to it.
    counters_add_up: bool = False
    #: What to do about state that was not loaded, in the words of this job's trainer.
    next_if_lost: str = ""
    #: Reported at the first step. None if nothing shows where the schedule should be.
    schedule: ScheduleComparison | None = None
    #: A callback has looked at the schedulers.
    is_a_trainers: bool = False
    #: When the watch began. A forward pass or a schedule-free optimizer may move them afterwards.
    first_weights: dict[str, Mark] = field(default_factory=dict)
    #: The kinds of tensor that the model has, and that no entry describes.
    never_compared: set[str] = field(default_factory=set)

    @property
    def step(self) -> int:
        return self.entry.step

    def state_of(self, optimizer: Optimizer, names: list[str]) -> "ResumedState":
        found = digest_of(optimizer, names)
        saved = self.entry.digest_for(key_of(optimizer, names), found)
        first = hash_by_name((name, self.first_weights.get(name)) for name in names)
        has_modes = any("train_mode" in group for group in optimizer.param_groups)
        may_move = has_modes or not self.entry.only_steps_move_weights
        return ResumedState(self, found, saved, first, may_move)


class ResumedState(NamedTuple):
    """What an optimizer held before its first step in a resumed job, and when it was saved."""

    resume: Resume
    found: StateDigest
    saved: StateDigest | None
    first_weights: str
    weights_may_move: bool  # between steps, by the job's design

    @property
    def needs_a_step_first(self) -> bool:
        """No state is right for plain SGD, so it is judged once the optimizer has made some."""
        return self.found.is_blank and not (self.saved and self.saved.is_blank)

    @property
    def compares_values(self) -> bool:
        return self.saved is not None and self.resume.entry.was_saved_here

    @property
    def compares_weights(self) -> bool:
        return self.compares_values and bool(self.saved and self.saved.names == self.found.names)

    @property
    def has_other_state(self) -> bool:
        saved, found = self.saved, self.found
        return saved is not None and (
            saved.steps != found.steps or (self.compares_values and saved.values != found.values)
        )

    @property
    def can_be_dated(self) -> bool:
        """Whether anything shows which step the state is from."""
        return self.found.is_blank or self.found.steps is not None or self.compares_values

    def weights_mismatch(self) -> Mismatch | None:
        saved = self.saved
        if saved is None or not self.compares_weights or saved.weights == self.found.weights:
            return None
        if saved.weights == self.first_weights:
            return None if self.weights_may_move else _OVERWRITTEN
        return _OTHER_OR_MOVED if self.weights_may_move else _OTHER_WEIGHTS

    @property
    def moved_after_loading(self) -> bool:
        saved = self.saved
        return saved is not None and self.first_weights == saved.weights != self.found.weights

    def changes(self) -> list[str]:
        """A job may change its settings, or freeze tensors, at any step. So this is no finding."""
        if self.saved is None:
            return []
        changes = changed_settings(self.saved.settings, self.found.settings)
        if (frozen := self.saved.trainable - self.found.trainable) > 0:
            changes.append(f"it trains {counted(frozen, 'tensor')} fewer")
        return changes

    def state_mismatch(self) -> Mismatch | None:
        resume = self.resume
        if not self.found.is_blank and not resume.why_blank_may_be_right:
            resume.why_blank_may_be_right = "another optimizer has its state, so this may be new"
        if self.saved is not None:
            return self._with_saved(self.saved)
        return None if resume.counters_add_up else self._with_the_step()

    def _lost(self, steps: int | None) -> Mismatch:
        step = self.resume.step
        text = f"the job resumed at step {step:,}, but the optimizer began with no state"
        how_much = f"all that it had gathered in {counted(steps or step, 'step')} is missing"
        return Mismatch("fail", NOT_LOADED, text, how_much=how_much, next=self.resume.next_if_lost)

    def _with_saved(self, saved: StateDigest) -> Mismatch | None:
        found = self.found
        if found.is_blank:
            return None if saved.is_blank else self._lost(saved.steps)
        is_same = found.values == saved.values
        if found.steps is None and saved.steps and is_same:  # it went with param_groups
            found = found._replace(steps=0)
        if found.steps != saved.steps and None not in (found.steps, saved.steps):
            text = f"the optimizer had counted {saved.steps:,} steps when the checkpoint was saved"
            how_much = f"its counter is {found.steps:,}, and should be {saved.steps:,}"
            if not is_same:
                text += f", but its state is from step {found.steps:,}"
                return Mismatch("fail", CHANGED, text, how_much=how_much)
            text += f", but its counter is now {found.steps:,}"
            cause = "counter/moved" if found.steps else "counter/reset"
            return Mismatch("fail", cause, text, how_much=how_much)
        if is_same or not self.compares_values:
            return None
        if found.values == saved.values_if_cast:
            return _CAST
        if found.unnamed_values == saved.unnamed_values:
            return _SWAPPED if found.names == saved.names else None  # else they were renamed
        if found.tensors < saved.tensors and found.steps is not None:
            how_much = f"{found.tensors:,} tensors have state, and {saved.tensors:,} had"
            text = "some tensors lack the state that they had when the checkpoint was saved"
            return Mismatch("fail", NOT_LOADED, text, how_much=how_much)
        return _EDITED

    def _with_the_step(self) -> Mismatch | None:
        found, resume = self.found, self.resume
        if found.is_blank:
            if not resume.why_blank_may_be_right:
                return self._lost(None)
            text = (
                f"the job is at step {resume.step:,}, and the optimizer began with no state. That "
                f"may be right: {resume.why_blank_may_be_right}"
            )
            return Mismatch("inconclusive", NOT_LOADED, text)
        if found.steps in (None, resume.step):
            return None
        text = (
            f"the job resumed at step {resume.step:,}, and the optimizer has counted "
            f"{found.steps:,}. Its state may be from another checkpoint. Or some steps did not "
            "reach it, as when GradScaler skips them, or it had been used before"
        )
        advice = (
            "Check where the state came from. A checkpoint that was saved with a callback, or "
            "with resume_info(), settles this."
        )
        return Mismatch("inconclusive", UNEXPECTED_COUNT, text, next=advice)
