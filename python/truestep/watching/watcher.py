"""Attaches to a job, and passes each of its steps to the optimizer's follower."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch
from torch.optim import Optimizer

from truestep.arguments import rule_from, whole_number
from truestep.errors import InputError
from truestep.graphs import is_capturing
from truestep.watching import hooks, ranks
from truestep.watching.early_steps import Allocations
from truestep.watching.follower import Follower, Step
from truestep.watching.followers import Followers
from truestep.watching.group_settings import stated_in
from truestep.watching.ledger import Finding, Ledger
from truestep.watching.live_rule import Declared
from truestep.watching.report import WatchReport, report_of
from truestep.watching.scope import Scope

#: Steps whose copies may stay on an accelerator, so that it is seldom waited for.
_MOST_UNREAD = 32


class _Request:
    """What the user said of the next step. It holds for each optimizer until one steps twice."""

    def __init__(self, expected: int | None = None, accepts: bool = False) -> None:
        self.expected, self.accepts = expected, accepts
        self.served: set[Follower] = set()


class Watch:
    """Made by `truestep.watch`. It watches until it is closed, or no longer referred to."""

    def __init__(self, scope: Scope, rule: Declared | None, every: int, state: bool | None) -> None:
        self._scope, self._ledger = scope, Ledger()
        self._followers = Followers(scope, self._ledger, rule, every, state)
        self._allocations = Allocations()
        self._is_closed = False
        self._open: dict[Follower, tuple[Step, int]] = {}  # with the steps ended before it began
        self._unread: list[tuple[Follower, Step]] = []
        self._steps = 0
        self._request: _Request | None = None
        self._ranks = ranks.count()
        hooks.listen(self)

    def expect_step(self, step: int) -> None:
        """Says how many steps the optimizer should have taken when it next steps."""
        accepts = bool(self._request and self._request.accepts and not self._request.served)
        self._request = _Request(whole_number("expect_step", step, 0), accepts)

    def accept_state(self) -> None:
        """Says that the state has been edited on purpose: the next step takes it as given."""
        if self._request is None or self._request.served:
            self._request = _Request()
        self._request.accepts = True

    def report(self, *, merge: bool = True, timeout: float = 60) -> WatchReport:
        """Everything found so far. Under torch.distributed each rank must call it, within
        `timeout` seconds of the others, unless `merge` is false."""
        if not isinstance(timeout, int | float) or not timeout >= 0:
            raise InputError(f"timeout must be a number of seconds, but it is {timeout!r}")
        self._catch_up()
        self._look_at_the_model()
        if not merge:
            return report_of({self._ledger.rank: self._ledger}, self._ranks)
        ledgers, why_not_all = ranks.gather(self._ledger, self._ranks, timeout)
        return report_of(ledgers, max(self._ranks, ranks.count()), why_not_all)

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
        with self._harmless(optimizer):
            if is_capturing():
                return self._leave_to_a_graph(optimizer)
            if self._allocations.begin(optimizer, is_new=not self._followers.has_met(optimizer)):
                return
            if (follower := self._follower_of(optimizer)) is None:
                return
            if closure_calls <= 1:
                step, counts = follower.begin(optimizer), follower.claim.needs_its_counter
                step.early = self._allocations.early_step(optimizer, follower.is_new, counts)
                self._open[follower] = step, self._steps
            elif (step := self._open[follower][0]).sample is not None:
                why = "the step calls its closure more than once"
                follower.account.obstacles |= dict.fromkeys(step.start.with_gradient, why)
                step.sample = None

    def after_step(self, optimizer: Optimizer) -> None:
        with self._harmless(optimizer):
            self._allocations.end(optimizer)
        follower = self._followers.follower_of(optimizer)
        if follower is None or follower not in self._open:
            return
        with self._harmless(optimizer):
            step, steps_before = self._open.pop(follower)
            if self._steps != steps_before and follower.claim.dialect is None:
                follower.account.is_wrapper = True  # of the optimizer that stepped meanwhile
                self._followers.drop(optimizer)
                return
            follower.end(optimizer, step)
            self._steps += 1
            self._serve(follower, step)
            self._followers.record_step(follower)
            self._unread.append((follower, step))
            if step.sample or step.start.is_on_host or len(self._unread) >= _MOST_UNREAD:
                self._read()

    @contextmanager
    def _harmless(self, optimizer: Optimizer | None) -> Iterator[None]:
        """A fault of the watch must not end the job, and must not end in a pass."""
        try:
            with torch.no_grad():
                yield
        except Exception as error:
            name = "the watch" if optimizer is None else type(optimizer).__name__
            text = f"truestep could not follow a step ({type(error).__name__}: {error})"
            self._ledger.add(Finding("inconclusive", "not followed", name, self._steps, text))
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
        self._ledger.add(Finding("inconclusive", "captured", name, self._steps, text))
        self._followers.drop(optimizer)

    def _serve(self, follower: Follower, step: Step) -> None:
        request = self._request
        if request is None:
            return
        if follower in request.served:
            self._request = None
            return
        step.expected, step.is_accepted = request.expected, request.accepts
        if not step.start.is_skipped:
            request.served.add(follower)

    def _read(self) -> None:
        while self._unread:
            follower, step = self._unread.pop(0)
            follower.weigh(step)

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
            self._followers.enrol(optimizer)
        return self._followers.follower_of(optimizer)


def _innermost(optimizer: Any) -> Any:
    """Accelerate and Lightning hand out wrappers, whose own steps run no hooks."""
    inner = getattr(optimizer, "optimizer", None)
    is_wrapper = isinstance(optimizer, Optimizer) and isinstance(inner, Optimizer)
    return _innermost(inner) if is_wrapper and inner is not optimizer else optimizer


def watch(
    model: torch.nn.Module | Optimizer | None = None,
    optimizer: Optimizer | None = None,
    *,
    rule: str | None = None,
    every: int = 100,
    expect_step: int | None = None,
    state: bool | None = None,
) -> Watch:
    """Checks the optimizers that step `model`, from their next step on.

    `optimizer` narrows that to one, and those of its class that replace it. `rule` is for an
    optimizer whose class does not say what it computes. About three steps in `every` go to
    the oracle. `expect_step` is how many steps the optimizer should have taken already.
    `state=True` holds the state of a class from elsewhere to the rule too, and False keeps it from
    the oracle. By default, a failure that another meaning of the state may explain is inconclusive.
    """
    if isinstance(model, Optimizer) and optimizer is None:
        model, optimizer = None, model
    if model is None and optimizer is None:
        raise InputError("watch needs a model, an optimizer, or both")
    if model is not None and not isinstance(model, torch.nn.Module):
        raise InputError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    if optimizer is not None and not isinstance(optimizer, Optimizer):
        given = f"the class {optimizer.__name__}" if isinstance(optimizer, type) else None
        given = given or type(optimizer).__name__
        raise InputError(f"optimizer must be a torch.optim.Optimizer, not {given}")
    if not isinstance(state, bool | None):
        raise InputError(f"state must be True, False or None, but it is {state!r}")
    every = whole_number("every", every, 1)
    expected = None if expect_step is None else whole_number("expect_step", expect_step, 0)
    declared = None if rule is None else Declared(rule_from(rule), stated_in(str(rule)))
    result = Watch(Scope(model, _innermost(optimizer)), declared, every, state)
    if expected is not None:
        result.expect_step(expected)
    return result
