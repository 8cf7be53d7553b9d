"""Collects the samples of a few consecutive steps, which are judged together."""

from collections.abc import Iterator

from truestep.watching.judging import Outcome, Row, Trace, judge
from truestep.watching.pieces import Piece
from truestep.watching.samples import Sample, StepSample
from truestep.watching.wording import opaque_state


def _step_number(sample: Sample, count: int | None, watched_step: int) -> int | str:
    """As the rule counts, or else why it is not known."""
    rule = sample.rule
    counts = rule.reads_the_step_number(sample.piece.sample_shape) or (
        count is not None and not rule.rule.is_on_axes
    )
    if count and not rule.rule.is_on_axes and sample.after.keys() - sample.before.keys():
        return "its state is made after step 1, and the rule does not say what it then starts from"
    if hidden := rule.needed_slots(sample.piece.sample_shape) - sample.after.keys():
        if sample.opaque:
            return opaque_state(sample.opaque)
        if count is None or not counts:
            return f"optimizer.state does not show {' and '.join(sorted(hidden))}"
        return count + 1  # the oracle carries hidden state from step 1, and refuses a later start
    if not counts:
        if sample.after.keys() - sample.before.keys():
            return 1
        has_state = rule.needed_slots(sample.piece.sample_shape)
        return max(watched_step, 2) if has_state else watched_step  # step 1 makes the state
    return "optimizer.state has no 'step', which the rule needs" if count is None else count + 1


def rows_of(step: StepSample, counts: dict[str, int], watched_step: int) -> list[Row]:
    """`counts` are from before the step. What cannot be judged goes to `step.not_checked`."""
    scale = 1.0 if step.grad_scale is None else float(step.grad_scale)
    rows = []
    for sample in step.samples:
        number = _step_number(sample, counts.get(sample.piece.name), watched_step)
        if isinstance(number, str):
            step.not_checked[sample.piece.name] = number
        else:
            rows.append(Row(sample, number, watched_step, scale))
    if len(rows) < len(step.samples) and any(row.sample.rule.has_a_global_norm for row in rows):
        why = "the norm needs every tensor, and one cannot be judged"
        step.not_checked |= {row.sample.piece.name: why for row in rows}
        return []
    return rows


class Window:
    def __init__(self) -> None:
        self.steps = 0
        self._traces: dict[object, Trace] = {}
        self._last: dict[Piece, int] = {}

    def can_take(self, rows: list[Row]) -> bool:
        """A trace's step numbers must rise."""
        return all(row.step > self._last.get(row.sample.piece, 0) for row in rows)

    def add_step(self, rows: list[Row]) -> None:
        self.steps += 1
        for row in rows:
            sample = row.sample
            self._last[sample.piece] = row.step
            if sample.rule.has_a_global_norm:  # which tensors share it may differ between steps
                key: object = (self.steps, sample.rule.form)
            else:
                dtypes = tuple((k, part.lane.joined.dtype) for k, (part, _) in sample.after.items())
                key = (sample.rule.form, dtypes)
            self._traces.setdefault(key, {}).setdefault(sample.piece, []).append(row)

    def judge(self) -> Iterator[Outcome]:
        """Empties the window."""
        traces, self._traces, self._last, self.steps = self._traces, {}, {}, 0
        return map(judge, traces.values())
