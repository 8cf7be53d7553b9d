"""Attaches to a job, and gives each of its optimizers a follower."""

import operator
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import torch
from _truestep import core

from truestep.errors import InputError
from truestep.watching import hooks, ranks
from truestep.watching.copies import local
from truestep.watching.follower import Follower, Step, held_by
from truestep.watching.group_settings import stated_in
from truestep.watching.hooks import Optimizer
from truestep.watching.ledger import Finding, Ledger, remark
from truestep.watching.live_rule import Claim, Declared
from truestep.watching.marks import moment_of
from truestep.watching.report import WatchReport, report_of
from truestep.watching.scope import Scope

#: Steps whose copies may stay on an accelerator, so that it is seldom waited for.
_MOST_UNREAD = 32


def _whole_number(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number from {least}, but it is {value!r}")
    return operator.index(value)


def _only_allocates(optimizer: Optimizer) -> bool:
    """torch.distributed.checkpoint makes state to load into by a step with no lr or gradient."""
    groups = optimizer.param_groups
    if optimizer.state or any(group.get("lr") != 0 for group in groups):
        return False
    grads = [p.grad for group in groups for p in group["params"] if p.grad is not None]
    return bool(grads) and not any(local(grad).any() for grad in grads)


class _Request:
    """What the user said of the next step. It holds for each optimizer until one steps twice."""

    def __init__(self, expected: int | None = None, accepts: bool = False) -> None:
        self.expected, self.accepts = expected, accepts
        self.served: set[Follower] = set()


class Watch:
    """Made by `truestep.watch`. It watches until it is closed, or no longer referred to."""

    def __init__(self, scope: Scope, rule: Declared | None, every: int, state: bool | None) -> None:
        self._state, self._is_closed = state, False
        self._scope, self._rule, self._every = scope, rule, every
        self._class_of_rule: type | None = None
        self._ledger = Ledger()
        self._followers: weakref.WeakKeyDictionary[Optimizer, Follower | None]
        self._followers = weakref.WeakKeyDictionary()  # None for one that is not watched
        self._latest: dict[Follower, None] = {}  # in the order of their last steps
        self._open: dict[Follower, tuple[Step, int]] = {}  # with the steps ended before it began
        self._unread: list[tuple[Follower, Step]] = []
        self._original: Follower | None = None  # whose model seems to have been rebuilt
        self._steps = 0
        self._request: _Request | None = None
        self._ranks = ranks.count()
        hooks.listen(self)

    def expect_step(self, step: int) -> None:
        """Says how many steps the optimizer should have taken when it next steps."""
        accepts = bool(self._request and self._request.accepts and not self._request.served)
        self._request = _Request(_whole_number("expect_step", step, 0), accepts)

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
            follower = None if _only_allocates(optimizer) else self._follower_of(optimizer)
            if follower is None:
                return
            if closure_calls <= 1:
                self._open[follower] = follower.begin(optimizer), self._steps
            elif (step := self._open[follower][0]).sample is not None:
                why = "the step calls its closure more than once"
                follower.account.obstacles |= dict.fromkeys(step.start.with_gradient, why)
                step.sample = None

    def after_step(self, optimizer: Optimizer) -> None:
        follower = self._followers.get(optimizer)
        if follower is None or follower not in self._open:
            return
        with self._harmless(optimizer):
            step, steps_before = self._open.pop(follower)
            if self._steps != steps_before and follower.claim.dialect is None:
                follower.account.is_wrapper = True  # of the optimizer that stepped meanwhile
                self._followers[optimizer] = None
                return
            if follower is self._original:
                self._disown_copies()
            follower.end(optimizer, step)
            self._steps += 1
            self._serve(follower, step)
            self._latest.pop(follower, None)
            self._latest[follower] = None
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
                self._followers[optimizer] = None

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
            for follower in self._latest:
                follower.judge_window()
                follower.look_for_nan()

    def _look_at_the_model(self) -> None:
        if self._is_closed:
            return
        ledger = self._ledger
        ledger.trainable = self._scope.trainable()
        stepped = {name for one in ledger.accounts.values() for name in one.stepped}
        last = next(reversed(self._latest), None)
        resting = set() if last is None else set(last.names) - last.account.last_stepped
        # Tensors that were replaced after training have no gradient, and the old ones had one.
        ledger.stranded = [
            name
            for name, param in self._scope.never_held()
            if name in stepped and (param.grad is not None or name in resting)
        ]

    def _follower_of(self, optimizer: Optimizer) -> Follower | None:
        if optimizer not in self._followers:
            self._followers[optimizer] = self._meet(optimizer)
        follower = self._followers[optimizer]
        if follower is not None and not follower.holds_the_same_tensors(optimizer):
            self._read()
            self._scope.remember(optimizer)
            follower.name_tensors(optimizer, self._scope.names(optimizer))
        return follower

    def _meet(self, optimizer: Optimizer) -> Follower | None:
        self._read()
        self._ranks, self._ledger.rank = ranks.count(), ranks.own()
        kind = type(optimizer)
        self._scope.remember(optimizer)
        if not self._scope.covers(optimizer) and not self._adopts(optimizer):
            self._leave_out(kind)
            return None
        self._class_of_rule = self._class_of_rule or kind
        claim = Claim(optimizer, self._rule if kind is self._class_of_rule else None, self._state)
        if self._rule is not None and kind is not self._class_of_rule:
            text = f"rule= is for {self._class_of_rule.__name__}, which stepped first"
            remark(self._ledger.notes, "rule", f"{text}; optimizer= chooses another")
        label = f"{kind.__name__} ({claim.dialect or 'no known rule'})"
        follower = Follower(optimizer, claim, label, self._ledger, self._every)
        follower.name_tensors(optimizer, self._scope.names(optimizer))
        self._link(follower, optimizer)
        return follower

    def _adopts(self, optimizer: Optimizer) -> bool:
        """Whether it holds a rebuilt model: new tensors, with weights that a watched step left."""
        shapes = [tuple(p.shape) for group in optimizer.param_groups for p in group["params"]]
        for earlier in reversed(self._latest):
            if earlier.kind is type(optimizer) and earlier.shapes == shapes:
                tensors = held_by(optimizer, earlier.names)
                marks = moment_of(optimizer, tensors, earlier.claim).marks()
                if earlier.lineage.has_left_weights(marks):
                    self._scope.adopt([(held.name, held.param) for held in tensors])
                    self._original = self._original or earlier
                    return True
        return False

    def _disown_copies(self) -> None:
        """The original model is still in use, so the others were copies and not resumes."""
        self._original = None
        self._scope.disown()
        for optimizer, follower in list(self._followers.items()):
            if follower is not None and not self._scope.covers(optimizer):
                self._followers[optimizer] = None
                self._latest.pop(follower, None)
                self._leave_out(follower.kind)

    def _leave_out(self, kind: type) -> None:
        text = f"steps of another {kind.__name__}, which is not the one that is watched"
        remark(self._ledger.not_checked, f"other {kind.__name__}", text)

    def _link(self, follower: Follower, optimizer: Optimizer) -> None:
        """Finds the optimizer that it replaces: one whose state it has, or else the latest."""
        marks = moment_of(optimizer, held_by(optimizer, follower.names), follower.claim).marks()
        sharing = [other for other in reversed(self._latest) if marks.keys() & set(other.names)]
        alike = [other for other in sharing if other.label == follower.label]
        holders = [other for other in sharing if other.lineage.has_held(marks)]
        loadable = [other for other in alike if other.groups == follower.groups]
        if predecessor := next(iter(holders + loadable), None):
            predecessor.judge_window()
            follower.succeed(predecessor)
        elif alike:
            alike[0].judge_window()
            alike[0].is_replaced = True
            text = (
                f"{follower.label}: a new optimizer has other parameters or groups than the one "
                "before, whose state_dict it could not have loaded. It was not held to that state"
            )
            remark(self._ledger.notes, f"other parameters {follower.label}", text)
        for other in sharing:
            if other.is_replaced and other.alive() is None:
                del self._latest[other]


def _innermost(optimizer: Any) -> Any:
    """Accelerate and Lightning hand out wrappers, whose own steps run no hooks."""
    inner = getattr(optimizer, "optimizer", None)
    is_wrapper = isinstance(optimizer, torch.optim.Optimizer) and isinstance(
        inner, torch.optim.Optimizer
    )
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
    optimizer whose class does not say what it computes. Three consecutive steps in `every` go to
    the oracle. `expect_step` is how many steps the optimizer should have taken already.
    `state=True` holds the state of a class from elsewhere to the rule too, and False keeps it from
    the oracle. By default, a failure that another meaning of the state may explain is inconclusive.
    """
    if isinstance(model, torch.optim.Optimizer) and optimizer is None:
        model, optimizer = None, model
    if model is None and optimizer is None:
        raise InputError("watch needs a model, an optimizer, or both")
    if model is not None and not isinstance(model, torch.nn.Module):
        raise InputError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    if optimizer is not None and not isinstance(optimizer, torch.optim.Optimizer):
        given = f"the class {optimizer.__name__}" if isinstance(optimizer, type) else None
        given = given or type(optimizer).__name__
        raise InputError(f"optimizer must be a torch.optim.Optimizer, not {given}")
    if rule is not None and not isinstance(rule, str):
        raise InputError(f"rule must be a string such as 'torch.adamw', not {type(rule).__name__}")
    if not isinstance(state, bool | None):
        raise InputError(f"state must be True, False or None, but it is {state!r}")
    every = _whole_number("every", every, 1)
    expected = None if expect_step is None else _whole_number("expect_step", expect_step, 0)
    declared = None if rule is None else Declared(core.Rule(rule), stated_in(rule))
    result = Watch(Scope(model, _innermost(optimizer)), declared, every, state)
    if expected is not None:
        result.expect_step(expected)
    return result
