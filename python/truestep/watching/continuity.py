"""Holds each step of one optimizer to the steps before it, and to what the job says of them."""

from dataclasses import dataclass, replace

from truestep.watching import counting
from truestep.watching.early_steps import EarlyStep
from truestep.watching.findings import CHANGED, EARLY_STEP, NOT_LOADED, TYPES, Finding, Mismatch
from truestep.watching.fingerprints import Fingerprints, Snapshot, has_state, highest_count
from truestep.watching.history import History
from truestep.watching.ledger import Ledger, keep_first
from truestep.watching.resume import ResumedState
from truestep.watching.samples import StepSample
from truestep.watching.schedulers import ScheduleComparison
from truestep.watching.spec import OptimizerSpec
from truestep.watching.wording import OTHER_MEANING, RULE_ASSUMED

_IF_MEANT = {
    NOT_LOADED: " If a fresh start is meant, call expect_step(0) before it.",
    CHANGED: " If an edit is meant, call accept_state() after it.",
    EARLY_STEP: " If the step is meant, call accept_state() after it.",
}
_NO_CHECKPOINT = (
    "The job began at step 0. Give the trainer its checkpoint, as resume_from_checkpoint= or "
    "ckpt_path=: loading the weights alone starts a new job."
)
_VALUES, _WEIGHTS = "state values", "weights"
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


def _allowing_for_opaque_state(found: Mismatch | None, step: Step) -> Mismatch | None:
    """A checkpoint may quantise again, and what cannot be read may be from any step."""
    if found is None or (found.severity, step.start.has_opaque_state) != ("fail", True):
        return found
    return replace(found, severity="inconclusive", text=found.text + _OPAQUE)


class Continuity:
    def __init__(self, spec: OptimizerSpec, label: str, ledger: Ledger) -> None:
        self.history = History()
        self.resumed: ResumedState | None = None  # until it has been judged
        self._spec, self._label, self._ledger = spec, label, ledger
        self._account = ledger.accounts[label]
        self._has_stepped = False
        self._predecessor: Continuity | None = None
        self._provisional: list[Finding] = []  # about successors; void if this one steps again

    def continue_from(self, predecessor: "Continuity") -> None:
        self.history, self._predecessor = predecessor.history.copy(), predecessor

    def check(self, step: Step, before: Fingerprints, after: Fingerprints, departs: bool) -> None:
        """`departs`: the step does not start from the state that the last one left."""
        assert step.end is not None
        while self._provisional:  # the newer optimizer runs beside this one
            self._ledger.withdraw(self._provisional.pop())
        resumed = self.resumed
        self._check_start(step, before, after, departs)
        if resumed is not None:
            self._check_the_rest_of_the_resume(resumed, step)
        if self._spec.dialect is not None:
            found = counting.within_step(step.start, step.end, before, after)
            self._record(found, step, rests_on_rule=True)
        self.history.record(before, after)
        self._has_stepped, self._predecessor = True, None

    def _check_start(
        self, step: Step, before: Fingerprints, after: Fingerprints, departs: bool
    ) -> None:
        if self.resumed is None and step.expected and not self.history.left:
            self._ledger.unchecked_in_the_resume |= {_VALUES, _WEIGHTS, "schedule", "settings"}
        if self.resumed is not None and (step.is_accepted or step.expected is not None):
            self.resumed = None  # they say more than the job's step
            self._ledger.unchecked_in_the_resume.add(_VALUES)
        is_first = not self.history.left and step.expected is None and self.resumed is None
        is_taken_as_given = step.is_accepted or step.expected == 0
        if is_taken_as_given:
            self.history.accept(before)
        if step.is_accepted:
            text = f"the state before watched step {step.number} was taken as given, on request"
            self._not_checked("accepted", text)
        elif step.early is not None and (is_first or step.expected == 0):
            # Training itself may begin with no gradient, unless the user has said otherwise.
            is_sure = step.expected == 0 and not step.early.had_an_lr
            found = Mismatch("fail" if is_sure else "inconclusive", EARLY_STEP, step.early.text)
            self._record(found, step)
            return
        elif is_first:
            self._note_unknown_past(before)
        if self._differs_from_expected(step, before, after) or self._resumes_wrongly(step, after):
            return
        if departs or not self._has_stepped:
            self._check_against_history(step, before, departs, is_taken_as_given)
        else:
            self._record(self.history.moved_weights(before), step)

    def _check_against_history(
        self, step: Step, before: Fingerprints, departs: bool, is_taken_as_given: bool
    ) -> None:
        counts = self._spec.needs_its_counter and not step.is_accepted
        found = self.history.explain(before, step.start.with_counter if counts else set())
        if found is None and not departs:
            found = self.history.moved_weights(before)
        finding = self._record(_allowing_for_opaque_state(found, step), step)
        if finding is not None and self._predecessor is not None:
            self._predecessor._provisional.append(finding)
        if found is None and not is_taken_as_given and (departs or self._predecessor is not None):
            self._account.resumes += 1

    def _differs_from_expected(self, step: Step, before: Fingerprints, after: Fingerprints) -> bool:
        assert step.end is not None
        if step.expected is None:
            return False
        has_counter = bool(step.end.with_counter)
        lacks_state = has_state(after) and not has_state(before)
        found = counting.against_expectation(before, step.expected, has_counter, lacks_state)
        if found is not None:
            if self._ledger.starts_afresh and not self.history.left and found.id == NOT_LOADED:
                found = replace(found, next=_NO_CHECKPOINT)
            self._ledger.add(self._finding(found, step))
        elif not has_counter:
            self._not_checked("expected", "the expected step, since it keeps no step counter")
        return found is not None

    def _check_the_rest_of_the_resume(self, resumed: ResumedState, step: Step) -> None:
        """The weights and the schedule. Unlike the state, they never wait for a later step."""
        if self._has_stepped:
            return
        resume = resumed.resume
        weights = None if step.is_accepted else resumed.weights_mismatch()
        mismatches, changes, other_lr = resume.schedule or ([], [], None)
        if resumed.has_other_state:
            other_lr = None
        for one in filter(None, [*mismatches, other_lr, weights]):
            self._ledger.add(replace(self._finding(one, step), resumed_at=resume.step))
        if resume.schedule is not None:  # or each optimizer would report them
            resume.schedule = ScheduleComparison([], [])
        for text in changes:
            keep_first(self._ledger.changed_at_the_resume, text, text)
        if resume.schedule is None:
            self._ledger.unchecked_in_the_resume.add("schedule")
        self._ledger.unchecked_in_the_resume |= resume.never_compared
        if resumed.saved is None:
            self._ledger.unchecked_in_the_resume.add("settings")
        elif changes := resumed.changes():
            text = f"in {self._label}, {', '.join(changes)}"
            keep_first(self._ledger.changed_at_the_resume, self._label, text)
        is_excused = weights is None and resumed.moved_after_loading
        if step.is_accepted or is_excused or not resumed.compares_weights:
            self._ledger.unchecked_in_the_resume.add(_WEIGHTS)

    def _resumes_wrongly(self, step: Step, after: Fingerprints) -> bool:
        assert step.end is not None
        resumed = self.resumed
        makes_state = has_state(after) or (step.end.has_opaque_state and not step.start.is_skipped)
        if resumed is None or (resumed.needs_a_step_first and not makes_state):
            return False
        self.resumed, found = None, resumed.state_mismatch()
        if found is not None and found.id == CHANGED:
            found = _allowing_for_opaque_state(found, step)
        if found is not None:
            self._ledger.add(replace(self._finding(found, step), resumed_at=resumed.resume.step))
            return True
        if not resumed.compares_values:
            self._ledger.unchecked_in_the_resume.add(_VALUES)
        if not resumed.can_be_dated:
            text = "which step its loaded state is from, since it keeps no step counter"
            self._not_checked("resumed", text)
        elif resumed.weights_mismatch() is None:
            self._account.resumes += 1
        return False

    def _note_unknown_past(self, before: Fingerprints) -> None:
        count = highest_count(before)
        found = "with state" if has_state(before) else "with no state"
        found = f"after {count:.0f} steps" if count else found
        if not self._ledger.starts_afresh:
            text = (
                f"whether its state was loaded before the watch began. It was first seen {found}; "
                "resumed_at= says what is right"
            )
            self._not_checked("past", text)
            self._ledger.has_an_unknown_past = True
        elif count or has_state(before):
            text = f"{self._label}: the job starts at step 0, but it was first seen {found}"
            keep_first(self._ledger.notes, f"past {self._label}", text)

    def _not_checked(self, topic: str, text: str) -> None:
        keep_first(self._ledger.not_checked, f"{topic} {self._label}", f"{self._label}: {text}")

    def _finding(self, found: Mismatch, step: Step) -> Finding:
        finding = Finding(found.severity, found.id, self._label, step.number, found.text)
        return replace(finding, tensors=found.tensors, how_much=found.how_much, next=found.next)

    def _record(
        self, found: Mismatch | None, step: Step, rests_on_rule: bool = False
    ) -> Finding | None:
        if found is None:
            return None
        if found.severity == "note":
            text = f"{self._label}, before watched step {step.number}: {found.text}"
            keep_first(self._ledger.notes, f"{found.id} {self._label}", text)
            return None
        finding = self._finding(found, step)
        if rests_on_rule and self._spec.is_assumed:
            finding = RULE_ASSUMED.applied_to(finding)
        elif found.rests_on_meaning and self._spec.may_mean_other_state:
            finding = OTHER_MEANING.applied_to(finding)
        elif found.id in _IF_MEANT:
            finding.next = TYPES[found.id].next + _IF_MEANT[found.id]
        self._ledger.add(finding)
        return finding
