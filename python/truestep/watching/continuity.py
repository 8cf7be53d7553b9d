"""Whether each step starts from the state and the count that belong with its weights.

State that was not loaded leaves every single step right, so the oracle cannot see it. Nothing here
is arithmetic: values are only compared, bit for bit, with those seen earlier.
"""

from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from truestep.watching.fingerprints import (
    Fingerprint,
    Fingerprints,
    Snapshot,
    has_state,
    highest_count,
    is_constant,
)
from truestep.watching.wording import some

#: How many earlier points a rollback can be recognised at; a step adds one, or two.
HISTORY = 1 << 14

NOT_LOADED = "state/not-loaded"
CHANGED = "state/changed"
EARLY_STEP = "state/early-step"
_COUNTER = "wrong step counter"
#: The kind of finding, by the id of its cause. Both are stable.
KINDS = {
    NOT_LOADED: "state not loaded",
    CHANGED: "state changed between steps",
    EARLY_STEP: "step before training",
    "counter/reset": _COUNTER,
    "counter/moved": _COUNTER,
    "counter/unexpected": _COUNTER,
    "counter/miscounted": _COUNTER,
    "gradient/overflow-ignored": "step not skipped",
    "gradient/missing-ignored": "step not skipped",
}


@dataclass(frozen=True)
class Break:
    severity: Literal["fail", "inconclusive", "note"]
    id: str  # of a note, its topic
    text: str
    rests_on_meaning: bool = False  # of the counter, which others may start elsewhere


class _Point(NamedTuple):
    """Digests of all tensors at one time."""

    weights: int
    state: int
    counts: int


def _point(prints: Fingerprints) -> _Point:
    weights = state = counts = 0
    for name, one in prints.items():  # sums, since a new optimizer may order things differently
        weights += hash((name, one.weights))
        state += hash((name, frozenset(one.state.items())))
        counts += hash((name, one.steps))
    return _Point(weights, state, counts)


def _is_blank(prints: Fingerprints) -> bool:
    return not any(one.state or one.steps for one in prints.values())


def _reset_counter(prints: Fingerprints, counted: set[str]) -> Break | None:
    names = [
        name
        for name, one in prints.items()
        if name in counted and one.steps == 0 and not all(map(is_constant, one.state.values()))
    ]
    if not names:
        return None
    text = f"the step counter was reset: it is 0 in {some(names)}, whose state is from later on"
    return Break("fail", "counter/reset", text)


def _difference(left: Fingerprints, found: Fingerprints, names: list[str]) -> Break:
    """Describes how tensors that should have carried on did not."""
    if lost := [name for name in names if left[name].state.keys() - found[name].state.keys()]:
        was, now = left[lost[0]], found[lost[0]]
        keys = " and ".join(sorted(was.state.keys() - now.state.keys()))
        text = f"the state was not loaded, or was cleared: {some(lost)} lost {keys}"
        if was.steps != now.steps:
            text += f", and the step counter went from {was.steps:.0f} to {now.steps:.0f}"
        return Break("fail", NOT_LOADED, text)
    if changed := [name for name in names if left[name].state != found[name].state]:
        was, now = left[changed[0]], found[changed[0]]
        keys = " and ".join(key for key in now.state if now.state[key] != was.state.get(key))
        text = f"the state does not belong with the weights: {keys} changed in {some(changed)}"
        return Break("fail", CHANGED, text)
    was, now = left[names[0]], found[names[0]]
    text = (
        f"the step counter was {'moved' if now.steps else 'reset'}: it went from "
        f"{was.steps:.0f} to {now.steps:.0f} in {some(names)}, whose state carried on"
    )
    return Break("fail", "counter/moved" if now.steps else "counter/reset", text)


class Lineage:
    """What one optimizer, and those that it replaced, have been seen to hold."""

    def __init__(self) -> None:
        self.left: Fingerprints = {}
        self._history: deque[_Point] = deque(maxlen=HISTORY)
        self._start: dict[str, bytes] | None = None  # the weights before the first step, if seen

    def copy(self) -> "Lineage":
        other = Lineage()
        other.left, other._history, other._start = self.left, self._history.copy(), self._start
        return other

    def has_held(self, prints: Fingerprints) -> bool:
        state = _point(prints).state
        return not _is_blank(prints) and any(point.state == state for point in self._history)

    def has_left_weights(self, prints: Fingerprints) -> bool:
        """Whether these are weights that it trained to. A twin from the same seed has not."""
        weights = _point(prints).weights
        is_the_start = self._start == {name: one.weights for name, one in prints.items()}
        return not is_the_start and any(point.weights == weights for point in self._history)

    def moved_weights(self, found: Fingerprints) -> Break | None:
        """For a step without departures. Clamping and averaging do this, so it is only noted."""
        left = self.left
        if moved := [n for n in found if n in left and found[n].weights != left[n].weights]:
            text = (
                f"something other than the optimizer changed {some(moved)}, and the state carried "
                "on. If that was a checkpoint, the optimizer's state was not loaded with it"
            )
            return Break("note", "moved weights", text)
        return None

    def forgive(self, found: Fingerprints) -> None:
        """Takes these as what the last step left."""
        self.left = found
        self._history.append(_point(found))

    def forget(self, names: set[str]) -> None:
        self.left = {name: one for name, one in self.left.items() if name not in names}

    def departures(self, found: Fingerprints) -> list[str]:
        """The tensors whose state or count is not what the last step left."""
        return [
            name
            for name, one in found.items()
            if (was := self.left.get(name)) and (was.steps != one.steps or was.state != one.state)
        ]

    def record(self, before: Fingerprints, after: Fingerprints) -> None:
        if self._start is None and _is_blank(before) and len(self._history) <= 1:
            self._start = {name: one.weights for name, one in before.items()}
        if before != self.left:
            self._history.append(_point(before))
        self._history.append(_point(after))
        self.left = after

    def explain(self, found: Fingerprints, counted: set[str]) -> Break | None:
        """Judges a first step, or one with departures. None is a correct start or resume."""
        if not self.left:
            return _reset_counter(found, counted)
        names, now = self.departures(found), _point(found)
        if not names:
            return None
        if now in self._history or self._is_the_start(found):
            return None
        shared = found.keys() & self.left.keys()
        if all(found[name].weights == self.left[name].weights for name in shared):
            return _difference(self.left, found, names)

        same_state = [] if _is_blank(found) else [p for p in self._history if p.state == now.state]
        if has_state(found) and same_state and all(p.counts != now.counts for p in same_state):
            count = highest_count(found)
            text = f"the step counter is {count:.0f}, but the state is from another step"
            return _reset_counter(found, counted) or Break("fail", "counter/moved", text)
        if any(point.weights == now.weights for point in self._history):
            if not has_state(found):
                text = "the state was not loaded: the weights went back to an earlier step, alone"
                return Break("fail", NOT_LOADED, text)
            text = "the weights went back to an earlier step, but the state is not that step's"
            return _reset_counter(found, counted) or Break("fail", CHANGED, text)
        if has_state(found) and same_state:
            return None  # a rollback, after which something else changed the weights
        return _reset_counter(found, counted) or self._with_unknown_weights(found, names)

    def _is_the_start(self, found: Fingerprints) -> bool:
        start = self._start
        return (
            start is not None
            and _is_blank(found)
            and all(start.get(name, one.weights) == one.weights for name, one in found.items())
        )

    def _with_unknown_weights(self, found: Fingerprints, names: list[str]) -> Break:
        difference = _difference(self.left, found, names)
        if _is_blank(found):
            text = (
                "the optimizer starts afresh, from weights that were not seen before. Either its "
                "state was not loaded, or training restarted; expect_step() says which is meant"
            )
            return Break("inconclusive", NOT_LOADED, text)

        def only_lost(was: Fingerprint, now: Fingerprint) -> bool:
            return now.state.items() <= was.state.items()

        # A checkpoint from another time would differ in what it holds, not only in what it lacks.
        kept = {key for one in found.values() for key in one.state}
        had = {key for name in names for key in self.left[name].state}
        if all(only_lost(self.left[name], found[name]) for name in names) or (
            had - kept and difference.id == NOT_LOADED
        ):
            return difference
        text = (
            "both the weights and the state were replaced by ones not seen before, as by an older "
            "checkpoint; whether they belong together was not checked"
        )
        return Break("note", "unseen checkpoint", text)


def against_expectation(
    found: Fingerprints, expected: int, has_counter: bool, lacks_state: bool
) -> Break | None:
    count = highest_count(found)
    if expected > 0 and lacks_state:
        text = f"the state was not loaded: it is blank, though {expected} steps were expected"
        return Break("fail", NOT_LOADED, text)
    if not has_counter or count == expected:
        return None
    text = f"the step counter says that {count:.0f} steps were taken, not the expected {expected}"
    if 0 < count < expected:
        text += " (which must leave out steps that GradScaler skipped)"
    return Break("fail", "counter/unexpected", text)


def within_step(
    start: Snapshot, end: Snapshot, before: Fingerprints, after: Fingerprints
) -> Break | None:
    """A tensor with a gradient counts one step, and any other is left alone."""
    stepped = set() if start.is_skipped else start.with_gradient
    miscounted, touched = [], []
    for name, was in before.items():
        now = after[name]
        if name in stepped:
            if name in end.with_counter and now.steps != was.steps + 1:
                miscounted.append(name)
        elif (was.weights, was.state) != (now.weights, now.state) or (
            name in end.with_own_counter and was.steps != now.steps
        ):
            touched.append(name)
    if miscounted:
        was, now = before[miscounted[0]], after[miscounted[0]]
        is_new = start.with_counter.isdisjoint(miscounted)
        text = f"a step took the counter from {was.steps:.0f} to {now.steps:.0f}"
        return Break("fail", "counter/miscounted", f"{text} in {some(miscounted)}", is_new)
    if not touched:
        return None
    was, now = before[touched[0]], after[touched[0]]
    what = [key for key in was.state | now.state if was.state.get(key) != now.state.get(key)]
    what += ["the weights"] * (was.weights != now.weights)
    what += ["the step counter"] * (was.steps != now.steps)
    why = "GradScaler found an overflow" if start.is_skipped else "there was no gradient"
    text = f"a step changed {', '.join(what)} in {some(touched)}, though {why}"
    cause = "gradient/overflow-ignored" if start.is_skipped else "gradient/missing-ignored"
    return Break("fail", cause, text)
