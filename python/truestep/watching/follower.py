"""Follows one optimizer: copies a little of each step, and hands that to the checks."""

import weakref

from torch.optim import Optimizer

from truestep.watching.account import Account
from truestep.watching.continuity import Continuity, Step
from truestep.watching.copies import local
from truestep.watching.findings import NAN, Finding
from truestep.watching.fingerprints import (
    held_by,
    params_of,
    snapshot_of,
    with_nan,
)
from truestep.watching.history import History, reset_counter
from truestep.watching.ledger import Ledger
from truestep.watching.sampler import Sampler
from truestep.watching.spec import OptimizerSpec
from truestep.watching.wording import some


class Follower:
    def __init__(
        self, optimizer: Optimizer, spec: OptimizerSpec, label: str, ledger: Ledger, every: int
    ) -> None:
        self.label, self.spec, self.kind = label, spec, type(optimizer)
        self.account = ledger.accounts.setdefault(label, Account(spec.dialect is not None))
        self.account.instances += 1
        self.names: list[str] = []
        self.shapes: list[tuple[int, ...]] = []
        self.groups: set[frozenset[tuple[str, tuple[int, ...]]]] = set()  # names and shapes
        self.continuity = Continuity(spec, label, ledger)
        self.is_replaced = False
        self.alive = weakref.ref(optimizer)
        self.sampler = Sampler(spec, label, ledger, every)
        self._ledger = ledger
        self._ids: list[int] = []
        self.is_new = True
        self._has_nan = False
        self._last_idle_at: int | None = None  # in the ledger's busy steps

    @property
    def history(self) -> History:
        return self.continuity.history

    def holds_the_same_tensors(self, optimizer: Optimizer) -> bool:
        return self._ids == [id(param) for param in params_of(optimizer)]

    def name_tensors(self, optimizer: Optimizer, names: list[str]) -> None:
        earlier = dict(zip(self.names, self.shapes, strict=True))
        self.names, tensors = names, held_by(optimizer, names)
        params = [held.param for held in tensors]
        self.groups = {
            frozenset((one.name, tuple(one.param.shape)) for one in tensors if one.group is group)
            for group in optimizer.param_groups
        }
        # State of another shape could not have carried on.
        self.history.forget(
            {name for name, p, _ in tensors if earlier.get(name, p.shape) != p.shape}
        )
        self._ids, self.shapes = [id(p) for p in params], [tuple(p.shape) for p in params]
        self.account.sizes |= {name: p.numel() for name, p in zip(names, params, strict=True)}
        self.account.empty -= set(names)
        self.account.empty |= {one.name for one in tensors if local(one.param).numel() == 0}

    def continue_from(self, predecessor: "Follower") -> None:
        self.continuity.continue_from(predecessor.continuity)
        predecessor.is_replaced = True

    def begin(self, optimizer: Optimizer) -> Step:
        tensors = held_by(optimizer, self.names)
        start = snapshot_of(optimizer, tensors, self.spec)
        return Step(start, self.sampler.begin(optimizer, tensors, start.with_gradient))

    def end(self, optimizer: Optimizer, step: Step) -> None:
        step.end = snapshot_of(optimizer, held_by(optimizer, self.names), self.spec)
        self.sampler.end(optimizer, step.sample)
        self.account.steps += 1
        self.is_new = False
        step.number = self.account.steps

    def check_step(self, step: Step) -> None:
        """Reads the copies, which waits for their device."""
        assert step.end is not None
        before, after = step.start.fingerprints(), step.end.fingerprints()
        self.is_replaced = False
        departs = bool(self.history.departures(before))
        if departs or step.is_accepted:
            self.sampler.restart_window()
        self.continuity.check(step, before, after, departs)
        if step.start.is_skipped:
            self.account.skipped_steps += 1
            return
        self.account.stepped |= step.start.with_gradient
        self.account.last_stepped = step.start.with_gradient
        if step.start.with_gradient:
            self._ledger.busy_steps += 1
        else:
            self._count_idle_step()
        # A rule says how step 1 makes its state, and not what it does with state from later on.
        if step.sample is not None and not (
            self.spec.needs_its_counter and reset_counter(before, step.start.with_counter)
        ):
            self._enter_nan(step.sample.with_nan(), step.number)
            counts = {name: int(before[name].steps) for name in step.end.with_counter}
            self.sampler.add(step.sample, counts, step.start.with_gradient, step.number)

    def look_for_nan(self) -> None:
        """In what the last step left, which no window may have seen."""
        self._enter_nan(with_nan(self.history.left), self.account.steps)

    def _enter_nan(self, names: list[str], number: int) -> None:
        if names and not self._has_nan:
            self._has_nan = True
            text = (
                f"the weights or the state of {some(names)} became NaN, at this step or before. "
                "No step from there can be judged"
            )
            self._ledger.add(Finding("inconclusive", NAN, self.label, number, text, tensors=names))

    def _count_idle_step(self) -> None:
        """One optimizer may rest while another works, so only a whole round without is a stall."""
        ledger = self._ledger
        self.account.idle_steps += 1
        if self._last_idle_at == ledger.busy_steps:
            ledger.stalled_steps += 1
            ledger.last_stalled_at = ledger.busy_steps
        self._last_idle_at = ledger.busy_steps
