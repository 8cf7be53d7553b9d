"""Whether each step starts from the state and the count that belong with its weights.

State that was not loaded leaves every single step right, so the oracle cannot see it. Nothing here
is arithmetic: values are only compared, bit for bit, with those seen earlier.
"""

from collections import deque
from typing import NamedTuple

from truestep.watching.findings import CHANGED, NOT_LOADED, Mismatch
from truestep.watching.fingerprints import (
    Fingerprint,
    Fingerprints,
    has_state,
    highest_count,
    is_constant,
)
from truestep.watching.wording import some

#: How many earlier points a rollback can be recognised at; a step adds one, or two.
MOST_POINTS = 1 << 14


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


def reset_counter(prints: Fingerprints, counted: set[str]) -> Mismatch | None:
    names = [
        name
        for name, one in prints.items()
        if name in counted and one.steps == 0 and not all(map(is_constant, one.state.values()))
    ]
    if not names:
        return None
    text = f"the step counter was reset: it is 0 in {some(names)}, whose state is from later on"
    return Mismatch("fail", "counter/reset", text, names)


def _difference(left: Fingerprints, found: Fingerprints, names: list[str]) -> Mismatch:
    """Describes how tensors that should have carried on did not."""
    if lost := [name for name in names if left[name].state.keys() - found[name].state.keys()]:
        was, now = left[lost[0]], found[lost[0]]
        keys = " and ".join(sorted(was.state.keys() - now.state.keys()))
        text = f"the state was not loaded, or was cleared: {some(lost)} lost {keys}"
        if was.steps != now.steps:
            text += f", and the step counter went from {was.steps:.0f} to {now.steps:.0f}"
        return Mismatch("fail", NOT_LOADED, text, lost)
    if changed := [name for name in names if left[name].state != found[name].state]:
        was, now = left[changed[0]], found[changed[0]]
        keys = " and ".join(key for key in now.state if now.state[key] != was.state.get(key))
        text = f"the state does not belong with the weights: {keys} changed in {some(changed)}"
        return Mismatch("fail", CHANGED, text, changed)
    was, now = left[names[0]], found[names[0]]
    text = (
        f"the step counter was {'moved' if now.steps else 'reset'}: it went from "
        f"{was.steps:.0f} to {now.steps:.0f} in {some(names)}, whose state carried on"
    )
    return Mismatch("fail", "counter/moved" if now.steps else "counter/reset", text, names)


class History:
    """What one optimizer, and those that it replaced, have been seen to hold."""

    def __init__(self) -> None:
        self.left: Fingerprints = {}
        self.has_seen_weights_move = False  # between steps
        self._points: deque[_Point] = deque(maxlen=MOST_POINTS)
        self._start: dict[str, bytes] | None = None  # the weights before the first step, if seen

    def copy(self) -> "History":
        other = History()
        other.left, other._points, other._start = self.left, self._points.copy(), self._start
        return other

    def has_held(self, prints: Fingerprints) -> bool:
        state = _point(prints).state
        return not _is_blank(prints) and any(point.state == state for point in self._points)

    def has_left_weights(self, prints: Fingerprints) -> bool:
        """Whether these are weights that it trained to. A twin from the same seed has not."""
        weights = _point(prints).weights
        is_the_start = self._start == {name: one.weights for name, one in prints.items()}
        return not is_the_start and any(point.weights == weights for point in self._points)

    def moved_weights(self, found: Fingerprints) -> Mismatch | None:
        """For a step without departures. Clamping and averaging do this, so it is only noted."""
        left = self.left
        if moved := [n for n in found if n in left and found[n].weights != left[n].weights]:
            self.has_seen_weights_move = True
            text = (
                f"something other than the optimizer changed {some(moved)}, and the state carried "
                "on. If that was a checkpoint, the optimizer's state was not loaded with it"
            )
            return Mismatch("note", "moved weights", text)
        return None

    def accept(self, found: Fingerprints) -> None:
        """Takes these as what the last step left."""
        self.left = found
        self._points.append(_point(found))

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
        if self._start is None and _is_blank(before) and len(self._points) <= 1:
            self._start = {name: one.weights for name, one in before.items()}
        if before != self.left:
            self._points.append(_point(before))
        self._points.append(_point(after))
        self.left = after

    def explain(self, found: Fingerprints, counted: set[str]) -> Mismatch | None:
        """Judges a first step, or one with departures. None is a correct start or resume."""
        if not self.left:
            return reset_counter(found, counted)
        names, now = self.departures(found), _point(found)
        if not names:
            return None
        if now in self._points or self._is_the_start(found):
            return None
        shared = found.keys() & self.left.keys()
        if all(found[name].weights == self.left[name].weights for name in shared):
            return _difference(self.left, found, names)

        same_state = [] if _is_blank(found) else [p for p in self._points if p.state == now.state]
        if has_state(found) and same_state and all(p.counts != now.counts for p in same_state):
            count = highest_count(found)
            text = f"the step counter is {count:.0f}, but the state is from another step"
            return reset_counter(found, counted) or Mismatch("fail", "counter/moved", text)
        if any(point.weights == now.weights for point in self._points):
            if not has_state(found):
                text = "the state was not loaded: the weights went back to an earlier step, alone"
                return Mismatch("fail", NOT_LOADED, text)
            text = "the weights went back to an earlier step, but the state is not that step's"
            return reset_counter(found, counted) or Mismatch("fail", CHANGED, text)
        if has_state(found) and same_state:
            return None  # a rollback, after which something else changed the weights
        return reset_counter(found, counted) or self._with_unknown_weights(found, names)

    def _is_the_start(self, found: Fingerprints) -> bool:
        start = self._start
        return (
            start is not None
            and _is_blank(found)
            and all(start.get(name, one.weights) == one.weights for name, one in found.items())
        )

    def _with_unknown_weights(self, found: Fingerprints, names: list[str]) -> Mismatch:
        difference = _difference(self.left, found, names)
        if _is_blank(found):
            text = (
                "the optimizer starts afresh, from weights that were not seen before. Either its "
                "state was not loaded, or training restarted"
            )
            return Mismatch("inconclusive", NOT_LOADED, text)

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
        return Mismatch("note", "unseen checkpoint", text)
