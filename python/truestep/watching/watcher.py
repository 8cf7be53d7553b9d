"""Attaches to a job, and passes each of its steps to the optimizer's follower."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Self

import torch
from torch.optim import Optimizer

from truestep.arguments import whole_number
from truestep.errors import InputError
from truestep.graphs import is_capturing
from truestep.watching import hooks, ranks
from truestep.watching.continuity import Step
from truestep.watching.digests import marks_of_weights
from truestep.watching.early_steps import Allocations
from truestep.watching.entry import Entry, Handover, as_one_finding, handover_of
from truestep.watching.findings import CAPTURED, NO_STEP_LEFT, NOT_FOLLOWED, Finding
from truestep.watching.follower import Follower
from truestep.watching.followers import Followers
from truestep.watching.ledger import Ledger
from truestep.watching.options import Options
from truestep.watching.report import WatchReport, report_of
from truestep.watching.resume import Resume
from truestep.watching.schedulers import (
    ScheduleComparison,
    compare_schedules,
    is_a_step_further,
    left_on_another_optimizer,
    look_for_a_restart,
    positions_of,
)
from truestep.watching.scope import Scope, innermost

#: Steps whose copies may stay on an accelerator, so that it is seldom waited for.
_MOST_UNREAD = 32


class _Request:
    """What the user said of the next step. It holds for each optimizer until one steps twice."""

    def __init__(self, expected: int | None = None, accepts: bool = False) -> None:
        self.expected, self.accepts = expected, accepts
        self.applied_to: set[Follower] = set()


class Watch:
    """Made by `truestep.watch`. It watches until it is closed, or no longer referred to."""

    def __init__(
        self,
        scope: Scope,
        options: Options,
        resume: Resume | None,
        side_by_side: Iterable[Optimizer] = (),
        schedulers: list[Any] | None = None,
    ) -> None:
        starts_afresh = resume is not None and resume.step == 0
        self._scope, self._ledger = scope, Ledger(options.allow, starts_afresh=starts_afresh)
        self._resume = None if starts_afresh else resume
        self._followers = Followers(scope, self._ledger, options, self._resume)
        self._followers.side_by_side.update(side_by_side)
        self._schedulers, self._allocations = schedulers, Allocations()
        self._is_closed = False
        self._open: dict[Follower, tuple[Step, int]] = {}  # with the steps ended before it began
        self._unread: list[tuple[Follower, Step]] = []
        self._steps = 0
        self._request = None if options.expect_step is None else _Request(options.expect_step)
        self._ranks = ranks.count()
        self._findings_passed = 0, False
        if self._resume is not None:
            self._take_over(self._resume)
        hooks.listen(self)

    def expect_step(self, step: int) -> None:
        """Says what the optimizer's step counter should hold when it next steps.

        Args:
            step: The steps that it has taken, without skipped ones. 0 announces a fresh start.
        """
        accepts = bool(self._request and self._request.accepts and not self._request.applied_to)
        self._request = _Request(whole_number("expect_step", step, 0), accepts)

    def accept_state(self) -> None:
        """Says that the state has been edited on purpose: the next step takes it as given."""
        if self._request is None or self._request.applied_to:
            self._request = _Request()
        self._request.accepts = True

    def resume_info(self, step: int, *optimizers: Optimizer) -> dict[str, Any]:
        """Describes the optimizers' state, so that a later process can tell whether it has it.

        Args:
            step: The job's step, however it counts.
            optimizers: Those whose state goes into the checkpoint.

        Returns:
            A small dict of plain values. Save it with the weights, and give it as `resumed_at`.

        Example:
            >>> checkpoint["truestep"] = w.resume_info(step, optimizer)
        """
        if not optimizers or not all(isinstance(one, Optimizer) for one in optimizers):
            raise InputError("resume_info takes the job's step, and then its optimizers")
        step = whole_number("step", step, 0)
        now = Entry.describing(self._scope, step, map(innermost, optimizers))
        if self._schedulers is not None:
            now = replace(now, schedules=positions_of(self._schedulers))
        return self._handover().applied_to(now).data()

    def raise_on_failure(self, *, or_doubt: bool = False) -> None:
        """Raises AssertionError if this rank has found a failure that is not allowed.

        It is cheap enough to call after every step, before a checkpoint is saved.

        Args:
            or_doubt: Also raise at an inconclusive finding, such as weights that are not the
                checkpoint's.

        Example:
            >>> optimizer.step()
            >>> w.raise_on_failure()
        """
        logged = self._ledger.logged
        if logged and (len(logged), or_doubt) != self._findings_passed:
            report = self.report(merge=False)
            is_in_doubt = not all(one["allowed"] for one in report.data["findings"])
            if report.has_a_new_failure or (or_doubt and is_in_doubt):
                report.assert_ok()
            self._findings_passed = len(logged), or_doubt

    def report(self, *, merge: bool = True, timeout: float = 60) -> WatchReport:
        """Everything found so far. The watch goes on.

        Args:
            merge: Under torch.distributed, whether to add up all ranks. Each must then call this.
            timeout: The seconds to wait for the other ranks.

        Returns:
            The report, which prints as five rows.
        """
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise InputError(f"timeout must be a number of seconds, but it is {timeout!r}")
        self._catch_up()
        self._look_at_the_model()
        if not merge:
            return report_of({self._ledger.rank: self._ledger}, self._ranks, self._ledger.allow)
        ledgers, missing = ranks.gather(self._ledger, self._ranks, timeout)
        return report_of(ledgers, max(self._ranks, ranks.count()), self._ledger.allow, missing)

    def close(self) -> None:
        """Stops watching. `report` still works."""
        hooks.stop_listening(self)
        self._open.clear()
        with self._harmless(None):
            self._read()
            self._look_at_the_model()
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def before_step(self, optimizer: Optimizer, closure_calls: int) -> None:
        """The hook that runs before an optimizer's step. `watch` installs it."""
        with self._harmless(optimizer):
            if is_capturing():
                return self._leave_to_a_graph(optimizer)
            if self._allocations.begin(optimizer, is_new=not self._followers.has_met(optimizer)):
                return
            if (follower := self._follower_of(optimizer)) is None:
                return
            if self._steps == 0:
                self._look_at_the_schedulers(optimizer)
            if closure_calls <= 1:
                step, counts = follower.begin(optimizer), follower.spec.needs_its_counter
                step.early = self._allocations.early_step(optimizer, follower.is_new, counts)
                self._open[follower] = step, self._steps
            elif (step := self._open[follower][0]).sample is not None:
                why = "the step calls its closure more than once"
                follower.account.obstacles |= dict.fromkeys(step.start.with_gradient, why)
                step.sample = None

    def after_step(self, optimizer: Optimizer) -> None:
        """The hook that runs after an optimizer's step. `watch` installs it."""
        with self._harmless(optimizer):
            self._allocations.end(optimizer)
        follower = self._followers.follower_of(optimizer)
        if follower is None or follower not in self._open:
            return
        with self._harmless(optimizer):
            step, steps_before = self._open.pop(follower)
            if self._steps != steps_before and follower.spec.dialect is None:
                follower.account.is_wrapper = True  # of the optimizer that stepped meanwhile
                self._followers.drop(optimizer)
                return
            follower.end(optimizer, step)
            self._steps += 1
            self._apply_request(follower, step)
            self._followers.record_step(follower)
            self._unread.append((follower, step))
            is_cheap_or_due = step.sample or step.start.is_on_host or step.number == 1
            if is_cheap_or_due or len(self._unread) >= _MOST_UNREAD:
                self._read()

    def _take_over(self, resume: Resume) -> None:
        if past := resume.entry.findings_outside(self._ledger.allow):
            self._ledger.add(as_one_finding(past, resume.step))
        if self._schedulers is not None:
            found = compare_schedules(resume.entry.schedules, self._schedulers)
            resume.schedule = None if found is None or found.mismatches or found.other_lr else found
        resume.never_compared |= self._scope.untrained_parts()
        if resume.entry.optimizers:
            with suppress(Exception), torch.no_grad():  # lazy or meta tensors have none yet
                resume.first_weights = marks_of_weights(self._scope.trainable_tensors())

    def _look_at_the_schedulers(self, optimizer: Optimizer) -> None:
        """Again at the first step, since they may be loaded after the watch has begun."""
        resume, schedulers = self._resume, self._schedulers
        if resume is None or resume.is_a_trainers:
            return
        if schedulers is not None:
            saved = resume.entry.schedules
            if resume.schedule is None and not is_a_step_further(saved, schedulers):
                found = compare_schedules(saved, schedulers)
                resume.schedule = found or look_for_a_restart(resume.step, schedulers)
            if stray := left_on_another_optimizer(schedulers, optimizer):
                resume.schedule = ScheduleComparison(stray, [])
        is_scheduled = "initial_lr" in optimizer.param_groups[0]
        self._ledger.has_an_unseen_scheduler = is_scheduled and (
            schedulers is None or resume.entry.schedules is None
        )

    def _handover(self) -> Handover:
        with self._harmless(None):
            self._read()
        moved = any(one.history.has_seen_weights_move for one in self._followers.latest)
        loaded = None if self._resume is None else self._resume.entry
        return handover_of(self._ledger, loaded, weights_moved=moved)

    def _ends_at(self, step: int) -> None:
        """A trainer says so."""
        if self._resume is not None and (self._resume.step, self._steps) == (step, 0):
            text = f"the job resumed at step {step:,}, and ended there"
            self._ledger.add(Finding("inconclusive", NO_STEP_LEFT, "the job", 0, text))

    @contextmanager
    def _harmless(self, optimizer: Optimizer | None) -> Iterator[None]:
        """A fault of the watch must not end the job, and must not end in a pass."""
        try:
            with torch.no_grad():
                yield
        except Exception as error:
            name = "the watch" if optimizer is None else type(optimizer).__name__
            text = f"truestep could not follow a step ({type(error).__name__}: {error})"
            self._ledger.add(Finding("inconclusive", NOT_FOLLOWED, name, self._steps, text))
            if optimizer is not None:
                self._followers.drop(optimizer)

    def _leave_to_a_graph(self, optimizer: Optimizer) -> None:
        """A read would break the capture. Replays run no hooks, so later steps have no past."""
        if self._followers.follower_of(optimizer) is None and not self._scope.covers(optimizer):
            return
        text = (
            "its step was captured in a CUDA graph, whose replays the watch cannot see. Only its "
            "steps before the capture were watched"
        )
        name = type(optimizer).__name__
        self._ledger.add(Finding("inconclusive", CAPTURED, name, self._steps, text))
        self._followers.drop(optimizer)

    def _apply_request(self, follower: Follower, step: Step) -> None:
        request = self._request
        if request is None:
            return
        if follower in request.applied_to:
            self._request = None
            return
        step.expected, step.is_accepted = request.expected, request.accepts
        if not step.start.is_skipped:
            request.applied_to.add(follower)

    def _read(self) -> None:
        while self._unread:
            follower, step = self._unread.pop(0)
            follower.check_step(step)

    def _catch_up(self) -> None:
        with self._harmless(None):
            self._read()
            for follower in self._followers.latest:
                follower.sampler.judge_window()
                follower.look_for_nan()

    def _look_at_the_model(self) -> None:
        if self._is_closed:
            return
        ledger = self._ledger
        ledger.trainable = self._scope.trainable()
        stepped = {name for one in ledger.accounts.values() for name in one.stepped}
        last = next(reversed(self._followers.latest), None)
        resting = set() if last is None else set(last.names) - last.account.last_stepped
        # Tensors that were replaced after training have no gradient, and the old ones had one.
        ledger.stranded = [
            name
            for name, param in self._scope.never_held()
            if name in stepped and (param.grad is not None or name in resting)
        ]

    def _follower_of(self, optimizer: Optimizer) -> Follower | None:
        if not self._followers.is_current(optimizer):
            self._read()
            self._ranks, self._ledger.rank = ranks.count(), ranks.own()
            self._followers.register(optimizer)
        return self._followers.follower_of(optimizer)
