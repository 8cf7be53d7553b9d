"""Follows one optimizer: holds each step to the ones before, and hands samples to its sampler."""

import weakref
from dataclasses import dataclass, replace

from torch.optim import Optimizer

from truestep.watching import continuity
from truestep.watching.continuity import Break, Lineage
from truestep.watching.copies import local
from truestep.watching.early_steps import EarlyStep
from truestep.watching.fingerprints import (
    Fingerprints,
    Snapshot,
    has_state,
    held_by,
    highest_count,
    params_of,
    snapshot_of,
    with_nan,
)
from truestep.watching.ledger import Account, Finding, Ledger, remark
from truestep.watching.live_rule import Claim
from truestep.watching.sampler import Sampler
from truestep.watching.samples import StepSample
from truestep.watching.wording import OTHER_MEANING, RULE_ASSUMED, some

_FRESH_START = "; if a fresh start is meant, call expect_step(0) before it"
_EDIT = "; if that is meant, call accept_state() before the next step"
_EARLY = (
    ". Clear optimizer.state after such a step, or load a checkpoint; if it is meant, call "
    "accept_state() before the next step"
)
_OPAQUE = ". But some of the state is quantised or packed, and could not be compared"


@dataclass
class Step:
    """What was copied around one call of `step`."""

    start: Snapshot
    sample: StepSample | None
    end: Snapshot | None = None
    number: int = 0  # among its account's steps
    expected: int | None = None
    is_accepted: bool = False
    early: EarlyStep | None = None


def _allowing_for_opaque_state(found: Break | None, step: Step) -> Break | None:
    """A checkpoint may quantise again, and what cannot be read may be from any step."""
    if found is None or found.severity != "fail" or not step.start.has_opaque_state:
        return found
    return replace(found, severity="inconclusive", text=found.text + _OPAQUE)


class Follower:
    def __init__(
        self, optimizer: Optimizer, claim: Claim, label: str, ledger: Ledger, every: int
    ) -> None:
        self.label, self.claim, self.kind = label, claim, type(optimizer)
        self.account = ledger.accounts.setdefault(label, Account(claim.dialect is not None))
        self.account.instances += 1
        self.names: list[str] = []
        self.shapes: list[tuple[int, ...]] = []
        self.groups: set[frozenset[tuple[str, tuple[int, ...]]]] = set()  # names and shapes
        self.lineage = Lineage()
        self.is_replaced = False
        self.alive = weakref.ref(optimizer)
        self.sampler = Sampler(claim, label, ledger, every)
        self._ledger = ledger
        self._ids: list[int] = []
        self.is_new = True
        self._has_stepped = False  # in a step that has been weighed
        self._has_nan = False
        self._last_idle_at: int | None = None  # in the ledger's busy steps
        self._predecessor: Follower | None = None
        self._doubts: list[Finding] = []  # about successors, which fall if this one steps again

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
        self.lineage.forget(
            {name for name, p, _ in tensors if earlier.get(name, p.shape) != p.shape}
        )
        self._ids, self.shapes = [id(p) for p in params], [tuple(p.shape) for p in params]
        self.account.sizes |= {name: p.numel() for name, p in zip(names, params, strict=True)}
        self.account.empty -= set(names)
        self.account.empty |= {one.name for one in tensors if local(one.param).numel() == 0}

    def succeed(self, predecessor: "Follower") -> None:
        self.lineage, self._predecessor = predecessor.lineage.copy(), predecessor
        predecessor.is_replaced = True

    def begin(self, optimizer: Optimizer) -> Step:
        tensors = held_by(optimizer, self.names)
        start = snapshot_of(optimizer, tensors, self.claim)
        return Step(start, self.sampler.begin(optimizer, tensors, start.with_gradient))

    def end(self, optimizer: Optimizer, step: Step) -> None:
        step.end = snapshot_of(optimizer, held_by(optimizer, self.names), self.claim)
        self.sampler.end(optimizer, step.sample)
        self.account.steps += 1
        self.is_new = False
        step.number = self.account.steps

    def weigh(self, step: Step) -> None:
        """Reads the copies, which waits for their device."""
        assert step.end is not None
        before, after = step.start.fingerprints(), step.end.fingerprints()
        self.is_replaced = False
        while self._doubts:  # the newer optimizer runs beside this one, and did not replace it
            self._ledger.withdraw(self._doubts.pop())
        self._hold_to_the_past(step, before, after)
        if self.claim.dialect is not None:
            found = continuity.within_step(step.start, step.end, before, after)
            self._record(found, step, rests_on_rule=True)
        self.lineage.record(before, after)
        self._has_stepped, self._predecessor = True, None
        if step.start.is_skipped:
            self.account.skipped_steps += 1
            return
        self.account.stepped |= step.start.with_gradient
        self.account.last_stepped = step.start.with_gradient
        if step.start.with_gradient:
            self._ledger.busy_steps += 1
        else:
            self._count_idle_step()
        if step.sample is not None:
            self._enter_nan(step.sample.with_nan(), step.number)
            counts = {name: int(before[name].steps) for name in step.end.with_counter}
            self.sampler.add(step.sample, counts, step.start.with_gradient, step.number)

    def look_for_nan(self) -> None:
        """In what the last step left, which no window may have seen."""
        self._enter_nan(with_nan(self.lineage.left), self.account.steps)

    def _enter_nan(self, names: list[str], number: int) -> None:
        if names and not self._has_nan:
            self._has_nan = True
            text = (
                f"the weights or the state of {some(names)} became NaN, at this step or before. "
                "No step from there can be judged"
            )
            self._ledger.add(Finding("inconclusive", "not a number", self.label, number, text))

    def _count_idle_step(self) -> None:
        """One optimizer may rest while another works, so only a whole round without is a stall."""
        ledger = self._ledger
        self.account.idle_steps += 1
        if self._last_idle_at == ledger.busy_steps:
            ledger.stalled_steps += 1
            ledger.last_stalled_at = ledger.busy_steps
        self._last_idle_at = ledger.busy_steps

    def _hold_to_the_past(self, step: Step, before: Fingerprints, after: Fingerprints) -> None:
        departs = bool(self.lineage.departures(before))
        if departs or step.is_accepted:
            self.sampler.restart_window()
        is_forgiven = step.is_accepted or step.expected == 0
        starts_training = step.expected == 0 or (step.expected is None and not self.lineage.left)
        if is_forgiven:
            self.lineage.forgive(before)
        if step.is_accepted:
            text = f"the state before watched step {step.number} was taken as given, on request"
            remark(self._ledger.not_checked, f"accepted {self.label}", f"{self.label}: {text}")
        elif step.early is not None and starts_training:
            # Training itself may begin with no gradient, unless the user has said otherwise.
            is_sure = step.expected == 0 and not step.early.had_an_lr
            text = step.early.text + _EARLY
            self._record(
                Break("fail" if is_sure else "inconclusive", continuity.EARLY_STEP, text), step
            )
            return
        if step.expected is not None and self._contradicts(step, step.expected, before, after):
            return
        if not self.lineage.left and step.expected is None and not step.is_accepted:
            self._admit_unknown_past(step, before)
        if departs or not self._has_stepped:
            counts = self.claim.needs_its_counter and not step.is_accepted
            found = self.lineage.explain(before, step.start.with_counter if counts else set())
            if found is None and not departs:
                found = self.lineage.moved_weights(before)
            finding = self._record(_allowing_for_opaque_state(found, step), step)
            if finding is not None and self._predecessor is not None:
                self._predecessor._doubts.append(finding)
            if found is None and not is_forgiven and (departs or self._predecessor is not None):
                self.account.resumes += 1
        else:
            self._record(self.lineage.moved_weights(before), step)

    def _contradicts(
        self, step: Step, expected: int, before: Fingerprints, after: Fingerprints
    ) -> bool:
        assert step.end is not None
        has_counter = bool(step.end.with_counter)
        lacks_state = has_state(after) and not has_state(before)
        found = continuity.against_expectation(before, expected, has_counter, lacks_state)
        if found is None and not has_counter:
            text = f"{self.label}: the expected step, since it keeps no step counter"
            remark(self._ledger.not_checked, f"expected {self.label}", text)
        if found is not None:
            self._ledger.add(self._finding(found, step))
        return found is not None

    def _admit_unknown_past(self, step: Step, before: Fingerprints) -> None:
        count = highest_count(before)
        found = "with state" if has_state(before) else "with no state"
        found = f"after {count:.0f} steps" if count else found
        text = (
            f"{self.label}: whether its state was loaded before the watch began. It was first "
            f"seen {found}; expect_step= says what is right"
        )
        remark(self._ledger.not_checked, f"past {self.label}", text)

    def _finding(self, found: Break, step: Step) -> Finding:
        kind = continuity.KINDS[found.id]
        return Finding(found.severity, kind, self.label, step.number, found.text, id=found.id)

    def _record(
        self, found: Break | None, step: Step, rests_on_rule: bool = False
    ) -> Finding | None:
        if found is None:
            return None
        if found.severity == "note":
            text = f"{self.label}, before watched step {step.number}: {found.text}"
            remark(self._ledger.notes, f"{found.id} {self.label}", text)
            return None
        finding = self._finding(found, step)
        if rests_on_rule and self.claim.is_assumed:
            finding.verdict, finding.diagnosis = "inconclusive", found.text + RULE_ASSUMED
        elif found.rests_on_meaning and self.claim.may_mean_other_state:
            finding.verdict, finding.diagnosis = "inconclusive", found.text + OTHER_MEANING
        elif found.severity == "fail" and found.id == continuity.NOT_LOADED:
            finding.diagnosis += _FRESH_START
        elif found.id == continuity.CHANGED:
            finding.diagnosis += _EDIT
        self._ledger.add(finding)
        return finding
