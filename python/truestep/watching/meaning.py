"""Whether a failure may be only that state with the rule's name has another meaning.

An optimizer from elsewhere may store its moments corrected for bias, say, and step correctly.
"""

import itertools
from dataclasses import replace

from truestep.watching.judging import Outcome, Row, Trace, judge
from truestep.watching.samples import Sample

_MOST_TRIED_ALONE = 4  # a check that fails is slow


def _weights_alone(row: Row, step: int) -> Row:
    sample = row.sample
    before, after = {"param": sample.before["param"]}, {"param": sample.after["param"]}
    return replace(row, step=step, sample=replace(sample, before=before, after=after))


def _standing_still(sample: Sample) -> Sample:
    """With lr 0 and unmoved weights, only the state can be outside."""
    return replace(
        sample,
        rule=sample.rule.at_rest,
        after=sample.after | {"param": sample.before["param"]},
    )


def _state_follows_the_rule(trace: Trace) -> bool:
    still = {
        piece: [replace(row, sample=_standing_still(row.sample)) for row in rows]
        for piece, rows in trace.items()
    }
    data = judge(still).data
    if data is not None and data["checked"] > 0 and data["outside"] == 0:
        return True
    alone = itertools.islice(trace.items(), _MOST_TRIED_ALONE)
    return any(judge({piece: rows}).resolved for piece, rows in alone)


def failure_in_any_meaning(failed: Outcome) -> Outcome | None:
    """The failure that stands whatever the state means, if there is one."""
    trace = failed.trace
    if all(len(rows[0].sample.after) == 1 for rows in trace.values()):
        return failed
    # The oracle can do without the state, but only from the first step.
    from_the_start = {
        piece: [_weights_alone(row, step) for step, row in enumerate(rows, 1)]
        for piece, rows in trace.items()
        if rows[0].step == 1
    }
    if len(from_the_start) == len(trace):
        unseen = judge(from_the_start)
        return unseen if unseen.verdict == "fail" else None
    return failed if _state_follows_the_rule(trace) else None
