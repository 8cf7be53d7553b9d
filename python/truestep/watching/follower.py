"""Follows one optimizer: picks the steps to sample, and holds each step to the ones before."""

import weakref
from dataclasses import dataclass

from truestep.watching import continuity, meaning
from truestep.watching.continuity import Break, Lineage
from truestep.watching.hooks import Optimizer
from truestep.watching.ledger import Account, Finding, Ledger, remark
from truestep.watching.live_rule import Claim
from truestep.watching.marks import Held, Marks, Moment, has_state, moment_of, with_nan
from truestep.watching.samples import StepSample
from truestep.watching.window import WINDOW_STEPS, Outcome, Window, rows_of
from truestep.watching.wording import some

_FRESH_START = "; if a fresh start is meant, call expect_step(0) before it"
_EDIT = "; if that is meant, call accept_state() before the next step"
_ASSUMED = (
    ". The rule was assumed from a base class, but this class has a step of its own; "
    "give rule= to hold it to one"
)
_OTHER_MEANING = (
    ". But this class may mean something else by its state, such as moments corrected for bias, "
    "and nothing else was shown to be wrong. state=True requires the rule's state, and "
    "state=False judges the weights alone, from step 1"
)
_GUESSED = (
    ". But the rule's default was assumed for {}, found neither in param_groups nor in rule=; "
    "give the value in rule="
)


@dataclass
class Step:
    """What was copied around one call of `step`."""

    start: Moment
    sample: StepSample | None
    end: Moment | None = None
    number: int = 0  # among its account's steps
    expected: int | None = None
    is_accepted: bool = False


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
        self._ledger, self._every = ledger, every
        self._ids: list[int] = []
        self._window = Window()
        self._offered: set[str] = set()  # tensors that had a gradient in some sampled step
        self._to_sample = WINDOW_STEPS  # steps left in this window
        self._since_window_began = 0
        self._period = WINDOW_STEPS  # it doubles up to `every` until a window decides
        self._has_stepped = False
        self._has_nan = False
        self._last_idle_at: int | None = None  # in the ledger's busy steps
        self._predecessor: Follower | None = None
        self._doubts: list[Finding] = []  # about successors, which fall if this one steps again

    def holds_the_same_tensors(self, optimizer: Optimizer) -> bool:
        return self._ids == [id(p) for group in optimizer.param_groups for p in group["params"]]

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

    def succeed(self, predecessor: "Follower") -> None:
        self.lineage, self._predecessor = predecessor.lineage.copy(), predecessor
        predecessor.is_replaced = True

    def begin(self, optimizer: Optimizer) -> Step:
        tensors = held_by(optimizer, self.names)
        start = moment_of(optimizer, tensors, self.claim)
        is_due = self._since_window_began >= self._period or start.with_gradient - self._offered
        if self._to_sample == 0 and is_due:
            self._to_sample, self._since_window_began = WINDOW_STEPS, 0
        if self._to_sample == 0 or self.claim.dialect is None:
            return Step(start, None)
        return Step(start, StepSample(optimizer, tensors, self.claim, self.account.windows))

    def end(self, optimizer: Optimizer, step: Step) -> None:
        step.end = moment_of(optimizer, held_by(optimizer, self.names), self.claim)
        if step.sample is not None:
            step.sample.finish(optimizer)
        self.account.steps += 1
        self._since_window_began += 1
        step.number = self.account.steps

    def weigh(self, step: Step) -> None:
        """Reads the copies, which waits for their device."""
        assert step.end is not None
        before, after = step.start.marks(), step.end.marks()
        self.is_replaced = False
        while self._doubts:  # the newer optimizer runs beside this one, and did not replace it
            self._ledger.withdraw(self._doubts.pop())
        self._hold_to_the_past(step, before, after)
        if self.claim.dialect is not None:
            self._record(continuity.within_step(step.start, step.end, before, after), step, True)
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
            self._add_to_window(step, step.sample, before)

    def judge_window(self) -> None:
        verdicts = [self._enter(outcome) for outcome in self._window.judge()]
        if verdicts and "inconclusive" not in verdicts:
            self._period = self._every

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

    def _hold_to_the_past(self, step: Step, before: Marks, after: Marks) -> None:
        departs = bool(self.lineage.departures(before))
        if departs or step.is_accepted:
            self.judge_window()
            self._to_sample = WINDOW_STEPS
        is_forgiven = step.is_accepted or step.expected == 0
        if is_forgiven:
            self.lineage.forgive(before)
        if step.is_accepted:
            text = f"the state before watched step {step.number} was taken as given, on request"
            remark(self._ledger.not_checked, f"accepted {self.label}", f"{self.label}: {text}")
        if step.expected is not None and self._contradicts(step, step.expected, before, after):
            return
        if not self.lineage.left and step.expected is None and not step.is_accepted:
            self._admit_unknown_past(step, before)
        if departs or not self._has_stepped:
            counts = self.claim.needs_its_counter and not step.is_accepted
            found = self.lineage.explain(before, step.start.with_counter if counts else set())
            if found is None and not departs:
                found = self.lineage.moved_weights(before)
            finding = self._record(found, step)
            if finding is not None and self._predecessor is not None:
                self._predecessor._doubts.append(finding)
            if found is None and not is_forgiven and (departs or self._predecessor is not None):
                self.account.resumes += 1
        else:
            self._record(self.lineage.moved_weights(before), step)

    def _contradicts(self, step: Step, expected: int, before: Marks, after: Marks) -> bool:
        assert step.end is not None
        has_counter = bool(step.end.with_counter)
        lacks_state = has_state(after) and not has_state(before)
        found = continuity.against_expectation(before, expected, has_counter, lacks_state)
        if found is None and not has_counter:
            text = f"{self.label}: the expected step, since it keeps no step counter"
            remark(self._ledger.not_checked, f"expected {self.label}", text)
        if found is not None:
            self._ledger.add(Finding("fail", found.kind, self.label, step.number, found.text))
        return found is not None

    def _admit_unknown_past(self, step: Step, before: Marks) -> None:
        count = max(mark.steps for mark in before.values())
        found = "with state" if has_state(before) else "with no state"
        found = f"after {count:.0f} steps" if count else found
        text = (
            f"{self.label}: whether its state was loaded before the watch began. It was first "
            f"seen {found}; expect_step= says what is right"
        )
        remark(self._ledger.not_checked, f"past {self.label}", text)

    def _record(
        self, found: Break | None, step: Step, rests_on_rule: bool = False
    ) -> Finding | None:
        if found is None:
            return None
        if found.severity == "note":
            text = f"{self.label}, before watched step {step.number}: {found.text}"
            remark(self._ledger.notes, f"{found.kind} {self.label}", text)
            return None
        finding = Finding(found.severity, found.kind, self.label, step.number, found.text)
        if rests_on_rule and self.claim.is_assumed:
            finding.verdict, finding.diagnosis = "inconclusive", found.text + _ASSUMED
        elif found.rests_on_meaning and self.claim.may_mean_other_state:
            finding.verdict, finding.diagnosis = "inconclusive", found.text + _OTHER_MEANING
        elif found.severity == "fail" and found.kind == continuity.NOT_LOADED:
            finding.diagnosis += _FRESH_START
        elif found.kind == continuity.CHANGED:
            finding.diagnosis += _EDIT
        self._ledger.add(finding)
        return finding

    def _add_to_window(self, step: Step, sample: StepSample, before: Marks) -> None:
        assert step.end is not None
        counts = {name: int(before[name].steps) for name in step.end.with_counter}
        rows = rows_of(sample, counts, step.number)
        self.account.obstacles |= sample.not_checked
        self.account.guessed |= sample.guessed
        self._enter_nan(sample.with_nan(), step.number)
        for key in sorted(map(str, sample.unused_keys)):
            text = f"{self.label}: {key} in its state, which the rule does not use"
            remark(self._ledger.not_checked, text, text)
        if sample.overridden:
            text = f"{', '.join(sorted(sample.overridden))} came from its groups, not from rule="
            remark(self._ledger.notes, f"overridden {self.label}", f"{self.label}: {text}")
        if not self._window.can_take(rows):
            self.judge_window()
        self._window.add_step(rows)
        self._offered |= step.start.with_gradient
        self._to_sample = max(self._to_sample - 1, 0)
        if rows:
            self.account.sampled_steps += 1
            self.account.last_sampled_step = step.number
        if self._to_sample == 0:
            self.judge_window()
            self.account.windows += 1
            self._period = min(self._every, 2 * self._period)

    def _enter(self, outcome: Outcome) -> str:
        """Enters the oracle's answer in the ledger, and returns its verdict."""
        standing = self._standing_failure(outcome) if outcome.verdict == "fail" else outcome
        account, data = self.account, (standing or outcome).data
        if outcome.verdict == "pass" and account.state_is_the_rules is None:
            account.state_is_the_rules = True
        if data is None:
            account.obstacles |= dict.fromkeys(outcome.tensors, outcome.refusal)
            return "inconclusive"
        account.add(outcome.tensors, data)
        for hazard in data["hazards"]:
            remark(self._ledger.hazards, hazard["name"], hazard["description"])
        if data["verdict"] == "fail" or data["outside"] > 0:
            number = data.get("first_outside", {}).get("watched_step", account.last_sampled_step)
            verdict, cause = data["verdict"], data.get("diagnosis", data["reason"])
            text = f"the step does not follow {data['rule'].split()[0]}: {cause}"
            if verdict != "fail":
                text = data["reason"]
            elif self.claim.is_assumed:
                verdict, text = "inconclusive", text + _ASSUMED
            elif standing is None:
                verdict, text = "inconclusive", text + _OTHER_MEANING
            if account.guessed and data["verdict"] == "fail":
                verdict = "inconclusive"
                text += _GUESSED.format(" and ".join(sorted(account.guessed)))
            self._ledger.add(Finding(verdict, "wrong step", self.label, number, text, data))
            return "fail"
        return str(data["verdict"])

    def _standing_failure(self, failed: Outcome) -> Outcome | None:
        """None if another meaning of the state may be all that is wrong."""
        claim, known = self.claim, self.account.state_is_the_rules
        if known or claim.is_assumed or not claim.may_mean_other_state:
            return failed
        standing = meaning.failure_in_any_meaning(failed) if known is None else None
        if standing is None:
            self.account.state_is_the_rules = False
        return standing


def held_by(optimizer: Optimizer, names: list[str]) -> list[Held]:
    pairs = [(param, group) for group in optimizer.param_groups for param in group["params"]]
    return [Held(name, *pair) for name, pair in zip(names, pairs, strict=True)]
