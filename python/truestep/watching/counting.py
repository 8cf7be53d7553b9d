"""Whether the step counter says what it should, and a skipped step changes nothing."""

from truestep.watching.findings import NOT_LOADED, UNEXPECTED_COUNT, Mismatch
from truestep.watching.fingerprints import (
    Fingerprints,
    Snapshot,
    highest_count,
)
from truestep.watching.wording import some


def against_expectation(
    found: Fingerprints, expected: int, has_counter: bool, lacks_state: bool
) -> Mismatch | None:
    count = highest_count(found)
    if expected > 0 and lacks_state:
        text = f"the state was not loaded: it is blank, though {expected} steps were expected"
        return Mismatch("fail", NOT_LOADED, text)
    if not has_counter or count == expected:
        return None
    text = f"the step counter says that {count:.0f} steps were taken, not the expected {expected}"
    how_much = f"its counter is {count:,.0f}, and should be {expected:,}"
    if 0 < count < expected:
        text += " (which must leave out steps that GradScaler skipped)"
    return Mismatch("fail", UNEXPECTED_COUNT, text, how_much=how_much)


def within_step(
    start: Snapshot, end: Snapshot, before: Fingerprints, after: Fingerprints
) -> Mismatch | None:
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
        text += f" in {some(miscounted)}"
        return Mismatch("fail", "counter/miscounted", text, miscounted, rests_on_meaning=is_new)
    if not touched:
        return None
    was, now = before[touched[0]], after[touched[0]]
    what = [key for key in was.state | now.state if was.state.get(key) != now.state.get(key)]
    what += ["the weights"] * (was.weights != now.weights)
    what += ["the step counter"] * (was.steps != now.steps)
    why = "GradScaler found an overflow" if start.is_skipped else "there was no gradient"
    text = f"a step changed {', '.join(what)} in {some(touched)}, though {why}"
    cause = "gradient/overflow-ignored" if start.is_skipped else "gradient/missing-ignored"
    return Mismatch("fail", cause, text, touched)
