"""What both callbacks do: one watch for each run of a trainer."""

import weakref
from collections.abc import Iterable
from typing import Any

from truestep.callbacks.job import Job
from truestep.callbacks.mailbox import Mailbox
from truestep.errors import InputError
from truestep.watching import Watch, WatchReport, ranks
from truestep.watching.entry import Handover
from truestep.watching.ledger import Ledger
from truestep.watching.options import options_from
from truestep.watching.report import report_of
from truestep.watching.resume import Resume
from truestep.watching.wording import Doubt

_NOT_RUN = Doubt(
    "the trainer has not trained with this callback",
    "Give the trainer this very object in callbacks=, and ask for the report after training.",
)


class WatchCallback:
    """The options and methods of `TrainerWatch` and `LightningWatch`.

    Args:
        rule: What the optimizer should compute, if its class does not say.
        every: The arithmetic of about three steps in this many is checked.
        state: For a class that truestep does not know, True holds its state to the rule too, and
            False judges only the weights.
        allow: The ids of known findings, which then do not keep the report from being `ok`.
        expect_step: The exact number that the optimizer's step counter should hold at the first
            step of the first run. It takes the place of the trainer's own step.
        stop_on_failure: Raise AssertionError at the first failure that is not allowed, before the
            trainer can save a checkpoint of that step. Otherwise it is logged as a warning.
        stop_on_doubt: Stop also at an inconclusive finding, such as weights that are not the
            checkpoint's.
    """

    def __init__(
        self,
        *,
        rule: str | None = None,
        every: int = 100,
        state: bool | None = None,
        allow: Iterable[str] = (),
        expect_step: int | None = None,
        stop_on_failure: bool = False,
        stop_on_doubt: bool = False,
    ) -> None:
        for name, flag in (("stop_on_failure", stop_on_failure), ("stop_on_doubt", stop_on_doubt)):
            if not isinstance(flag, bool):
                raise InputError(f"{name} must be True or False, not {flag!r}")
        self._allow = options_from(rule, every, state, allow, expect_step).allow
        self._rule, self._every, self._state = rule, every, state  # a parsed rule is not pickled
        self._expect_step, self._stop_on_doubt = expect_step, stop_on_doubt
        self._stop_on_failure = stop_on_failure or stop_on_doubt
        self._reports: list[WatchReport] = []
        self._mailbox = Mailbox()
        self._watch: Watch | None = None
        self._model: weakref.ref[Any] | None = None  # of the latest run
        self._last_handover = Handover()

    @property
    def reports(self) -> list[WatchReport]:
        """The report of each run that has ended, the earliest first."""
        self._reports += self._mailbox.receive()
        return list(self._reports)

    def report(self) -> WatchReport:
        """The report of the latest run.

        Returns:
            After training, the report of all ranks, on whichever rank asks. During training, or
            after an exception, what this rank has found so far.
        """
        if self._watch is not None:
            return self._watch.report(merge=False)
        if self.reports:
            return self.reports[-1]
        return report_of({0: Ledger()}, 1, self._allow, _NOT_RUN)

    def close(self) -> None:
        """Ends a run that the trainer did not end, and removes its hooks."""
        self._end(merge=False)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the options and the finished reports. It watches nothing until it is run."""
        return vars(self) | {"_watch": None, "_model": None, "_reports": self.reports}

    def _begin(self, job: Job, resume: Resume) -> Watch:
        self.close()
        expected = None if self.reports else self._expect_step
        options = options_from(self._rule, self._every, self._state, self._allow, expected)
        resume.is_a_trainers = True
        self._watch = Watch(job.scope(), options, resume, job.optimizers)
        self._model = weakref.ref(job.model)
        return self._watch

    def _entry(self, job: Job) -> dict[str, Any] | None:
        """A checkpoint may also be saved after the run, or because it raised."""
        if self._watch is not None:
            return job.entry(self._watch._handover())
        is_the_same_job = self._model is not None and self._model() is job.model
        return job.entry(self._last_handover if is_the_same_job else Handover())

    def _stop_if_failed(self) -> None:
        if self._stop_on_failure and self._watch is not None:
            try:
                self._watch.raise_on_failure(or_doubt=self._stop_on_doubt)
            except AssertionError:
                self.close()
                raise

    def _finish(self, step: int, is_main_process: bool) -> None:
        """Every rank must call it."""
        if self._watch is None:
            return
        self._watch._ends_at(step)
        self._end(merge=True)
        if is_main_process:
            print(f"truestep watched this run:\n{self.report()}", flush=True)
        if self._stop_on_failure and self.report().has_a_new_failure:
            self.report().assert_ok()

    def _end(self, merge: bool) -> None:
        if self._watch is not None:
            watch, self._watch = self._watch, None
            watch.close()
            self._reports.append(report := watch.report(merge=merge))
            self._last_handover = watch._handover()
            # Without a merge, the rank that failed has more to say than the first.
            if ranks.own() == 0 or (not merge and report.verdict == "fail"):
                self._mailbox.send(report)
