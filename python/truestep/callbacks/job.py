"""What a trainer knows of its job, in the terms of a watch."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch.optim import Optimizer

from truestep.watching.findings import SCHEDULE_NOT_LOADED, Mismatch
from truestep.watching.resume import Resume, digest_of, resume_info
from truestep.watching.scope import Scope

#: Under which a checkpoint holds `Job.resume_info`.
KEY = "truestep"
_FIRST_SCALE = 2.0**16  # GradScaler's default


def _lrs(optimizer: Optimizer) -> list[float]:
    """Adafactor's may be None."""
    return [float(group.get("lr") or 0) for group in optimizer.param_groups]


@dataclass
class Job:
    model: torch.nn.Module
    step: int
    optimizers: list[Optimizer]
    schedulers: list[Any]  # those that step whenever the optimizer does
    scaler: Any

    def scope(self) -> Scope:
        """A single optimizer may hold copies of the weights."""
        scope = Scope(self.model, None)
        if len(self.optimizers) == 1 and not scope.covers(self.optimizers[0]):
            return Scope(self.model, self.optimizers[0])
        return scope

    def resume_info(self) -> dict[str, Any] | None:
        """A fault here must not cost the job its checkpoint."""
        try:
            info = resume_info(self.scope(), self.step, self.optimizers)
            return info | {"schedules": self._schedules()}
        except Exception as error:
            text = "truestep could not describe the optimizer's state for a checkpoint (%r)"
            logging.getLogger("truestep").warning(text, error)
            return None

    def resume(self, info: object) -> Resume:
        """`info` is what the checkpoint held. A job without the callback may have carried it along
        from an earlier step."""
        try:
            return self._resume(info)
        except Exception as error:
            text = "truestep knows only the step of this resume (%r)"
            logging.getLogger("truestep").warning(text, error)
            return Resume(self.step)

    def _resume(self, info: object) -> Resume:
        if isinstance(info, Mapping) and info.get("step") == self.step:
            resume, saved = Resume.of(info), info.get("schedules")
        else:
            resume, saved = Resume(self.step), None
            if self._may_have_skipped_every_step():
                resume.why_blank_may_be_right = "GradScaler may have skipped every step so far"
        if len(self.optimizers) > 1:
            self._allow_for_several_optimizers(resume)
        resume.other_mismatches = self._schedules_that_moved(saved)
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

    def _schedules(self) -> list[dict[str, Any]]:
        return [{"step": int(one.last_epoch), "lr": _lrs(one.optimizer)} for one in self.schedulers]

    def _schedules_that_moved(self, saved: list[dict[str, Any]] | None) -> list[Mismatch]:
        """It is a failure only where lr is seen to differ: a constant schedule loses nothing."""
        found, mismatches = self._schedules(), []
        if saved is None or len(saved) != len(found):
            has_run = self.step > 0 and not self._may_have_skipped_every_step()
            if has_run and any(one["step"] == 0 for one in found):
                text = f"the job resumed at step {self.step:,}, and its scheduler is at step 0"
                mismatches.append(Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text))
            return mismatches
        for was, now in zip(saved, found, strict=True):
            if was["step"] == now["step"]:
                continue
            text = f"the scheduler was saved at its step {was['step']:,}, and is at {now['step']:,}"
            changes = [(a, b) for a, b in zip(was["lr"], now["lr"], strict=False) if a != b]
            if changes:
                how_much = "lr was {:g} at the checkpoint, and is {:g}".format(*changes[0])
                mismatches.append(Mismatch("fail", SCHEDULE_NOT_LOADED, text, how_much=how_much))
            else:
                text += ". lr is the same for now, so a constant schedule would come to no harm"
                mismatches.append(Mismatch("inconclusive", SCHEDULE_NOT_LOADED, text))
        return mismatches
