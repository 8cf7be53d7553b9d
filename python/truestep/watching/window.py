"""Turns the samples of a few consecutive steps into traces, and hands them to the oracle."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from truestep.checking import check
from truestep.errors import InputError
from truestep.watching.pieces import Piece
from truestep.watching.samples import SCALES, Sample, StepSample
from truestep.watching.wording import opaque_state


@dataclass
class Row:
    sample: Sample
    step: int  # as the rule counts
    watched_step: int
    grad_scale: float


Trace = dict[Piece, list[Row]]


@dataclass
class Outcome:
    trace: Trace
    data: dict[str, Any] | None = None  # the oracle's report
    refusal: str = ""

    @property
    def tensors(self) -> set[str]:
        return {piece.name for piece in self.trace}

    @property
    def samples(self) -> list[Sample]:
        return [row.sample for rows in self.trace.values() for row in rows]

    @property
    def resolved(self) -> set[str]:
        """The tensors in which the oracle saw the gradient do its work, and nothing wrong."""
        data = self.data
        if data is None or data["verdict"] == "fail" or data["outside"] or not data["rivals"]:
            return set()
        unresolved = set(data["unresolved_tensors"])
        stands = any(rival["required"] and not rival["rejected"] for rival in data["rivals"])
        if data["verdict"] != "pass" and not (unresolved or stands):
            return set()  # it has a doubt that other windows cannot settle
        return {piece.name for piece in self.trace if piece.label not in unresolved}

    @property
    def verdict(self) -> str:
        return "inconclusive" if self.data is None else str(self.data["verdict"])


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


def _unscaled(row: Row, by_reciprocal: bool) -> torch.Tensor:
    grad = row.sample.grad.tensor().view(row.sample.piece.sample_shape)
    if row.grad_scale == 1:
        return grad
    grad = grad.to(torch.promote_types(grad.dtype, torch.float32))
    return grad * (1 / row.grad_scale) if by_reciprocal else grad / row.grad_scale


def _before(sample: Sample, key: str) -> torch.Tensor:
    if key in sample.before:
        part, shape = sample.before[key]
        return part.tensor().view(shape)
    # The step made this state, so it began from the rule's initial value.
    (part, shape), rule = sample.after[key], sample.rule.rule
    if rule.codec and key + SCALES in sample.after:
        value = rule.codec.code_of_one
    else:
        value = rule.initial_value(key if key in rule.slots else key.removesuffix(SCALES))
    return torch.full_like(part.tensor(), value).view(shape)


def _arrays(trace: Trace, settings: dict[str, float], by_reciprocal: bool) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for piece, rows in trace.items():
        prefix, samples = piece.label + "/", [row.sample for row in rows]
        arrays[prefix + "step"] = np.array([row.step for row in rows])
        arrays[prefix + "grad"] = torch.stack([_unscaled(row, by_reciprocal) for row in rows])
        for key, (_, shape) in samples[0].after.items():
            after = torch.stack([sample.after[key][0].tensor() for sample in samples])
            before = torch.stack([_before(sample, key) for sample in samples])
            # A step may store its state in another dtype than it was loaded in.
            dtype = torch.promote_types(before.dtype, after.dtype)
            arrays[prefix + key] = before.to(dtype)
            arrays[f"{prefix}new_{key}"] = after.view(len(rows), *shape).to(dtype)
        for key, usual in settings.items():
            values = [sample.rule.settings[key] for sample in samples]
            if any(value != usual for value in values):
                arrays[f"{prefix}settings/{key}"] = np.array(values)
    return arrays


def _locate(witness: dict[str, Any], trace: Trace) -> dict[str, Any]:
    """Restates the oracle's first bad element in terms of the real tensor."""
    piece = next(piece for piece in trace if piece.label == witness["tensor"])
    row = next(row for row in trace[piece] if row.step == witness["step"])
    index = piece.index_of(witness["element"])
    element = int(np.ravel_multi_index(index, piece.whole_shape)) if index else 0
    return witness | {
        "tensor": piece.name,
        "index": index,
        "element": element,
        "watched_step": row.watched_step,
    }


def judge(trace: Trace) -> Outcome:
    outcome = Outcome(trace)
    rows = [row for rows in trace.values() for row in rows]
    rule = rows[0].sample.rule
    try:
        data = check(_arrays(trace, rule.settings, False), rule.text, evidence=False).data
        # Only for a power of two do dividing and multiplying by the reciprocal round alike.
        if data["outside"] > 0 and any(math.frexp(row.grad_scale)[0] != 0.5 for row in rows):
            other = check(_arrays(trace, rule.settings, True), rule.text, evidence=False).data
            data = other if other["outside"] == 0 else data
    except InputError as error:
        outcome.refusal = str(error)
        return outcome
    outcome.data = dict(data) | ({"rule": rule.claimed.text} if rule.claimed else {})
    if "first_outside" in data:
        outcome.data["first_outside"] = _locate(data["first_outside"], trace)
    return outcome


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
