"""What a trainer knows of its job, in the terms of a watch."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch.optim import Optimizer

from truestep.watching.digests import digest_of
from truestep.watching.entry import Entry, Handover
from truestep.watching.resume import Resume
from truestep.watching.schedulers import (
    Position,
    ScheduleComparison,
    compare_schedules,
    look_for_a_restart,
    positions_of,
)
from truestep.watching.scope import Scope

#: Under which a checkpoint holds `Job.entry`.
KEY = "truestep"
_FIRST_SCALE = 2.0**16  # GradScaler's default


@dataclass
class Job:
    model: torch.nn.Module
    step: int
    optimizers: list[Optimizer]
    schedulers: list[Any]
    schedulers_of_each_step: list[Any]  # those of them that step whenever the optimizer does
    scaler: Any

    def scope(self) -> Scope:
        """A single optimizer may hold copies of the weights."""
        scope = Scope(self.model, None)
        if len(self.optimizers) == 1 and not scope.covers(self.optimizers[0]):
            return Scope(self.model, self.optimizers[0])
        return scope

    def entry(self, handover: Handover) -> dict[str, Any] | None:
        """A fault here must not cost the job its checkpoint."""
        try:
            now = Entry.describing(self.scope(), self.step, self.optimizers)
            return handover.applied_to(replace(now, schedules=positions_of(self.schedulers))).data()
        except Exception as error:
            text = "truestep could not describe the optimizer's state for a checkpoint (%r)"
            logging.getLogger("truestep").warning(text, error)
            return None

    def resume(self, saved: object) -> Resume:
        """`saved` is what the checkpoint held. A job without the callback may have carried it along
        from an earlier step."""
        try:
            return self._resume(saved)
        except Exception as error:
            text = "truestep knows only the step of this resume (%r)"
            logging.getLogger("truestep").warning(text, error)
            return Resume(Entry(self.step))

    def _resume(self, saved: object) -> Resume:
        entry = Entry.of(saved if isinstance(saved, Mapping) and self.step else self.step)
        resume = Resume(entry if entry.step == self.step else Entry(self.step))
        if not resume.entry.optimizers and self._may_have_skipped_every_step():
            resume.why_blank_may_be_right = "GradScaler may have skipped every step so far"
        if len(self.optimizers) > 1:
            self._allow_for_several_optimizers(resume)
        resume.schedule = self._schedules_against(resume.entry.schedules)
        return resume

    def _allow_for_several_optimizers(self, resume: Resume) -> None:
        """Lightning's step adds up the steps of all, and one may not have begun."""
        scope = self.scope()
        digests = [digest_of(one, scope.names(one)) for one in self.optimizers]
        resume.counters_add_up = self.step == sum(one.steps or 0 for one in digests)
        if not all(one.is_blank for one in digests):
            resume.why_blank_may_be_right = "it may not have stepped yet"

    def _may_have_skipped_every_step(self) -> bool:
        """Each skip lowers the scale, and restarts the count of good steps."""
        state = self.scaler.state_dict() if self.scaler is not None else {}
        return state.get("_growth_tracker") == 0 and bool(
            state["scale"] <= _FIRST_SCALE * state["backoff_factor"] ** self.step
        )

    def _schedules_against(self, saved: list[Position] | None) -> ScheduleComparison | None:
        if found := compare_schedules(saved, self.schedulers):
            return found
        if not self.schedulers:
            return ScheduleComparison([], [])
        if self._may_have_skipped_every_step():
            return None
        return look_for_a_restart(self.step, self.schedulers_of_each_step)
