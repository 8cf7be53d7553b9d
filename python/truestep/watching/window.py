"""Turns the samples of a few consecutive steps into traces, and hands them to the oracle."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

import truestep
from truestep.errors import InputError
from truestep.watching.pieces import Piece
from truestep.watching.samples import Sample

WINDOW_STEPS = 3


@dataclass
class Row:
    sample: Sample
    step: int  # as the rule counts
    watched_step: int
    grad_scale: float


Trace = dict[Piece, list[Row]]


@dataclass
class Outcome:
    tensors: set[str]
    data: dict[str, Any] | None = None  # the oracle's report
    refusal: str = ""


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
    part, shape = sample.after[key]
    return torch.full_like(part.tensor(), sample.rule.rule.initial_value(key)).view(shape)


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


def _judge(trace: Trace) -> Outcome:
    outcome = Outcome({piece.name for piece in trace})
    rows = [row for rows in trace.values() for row in rows]
    rule = rows[0].sample.rule
    try:
        data = truestep.check(_arrays(trace, rule.settings, False), rule.text).data
        # Only for a power of two do dividing and multiplying by the reciprocal round alike.
        if data["outside"] > 0 and any(math.frexp(row.grad_scale)[0] != 0.5 for row in rows):
            other = truestep.check(_arrays(trace, rule.settings, True), rule.text).data
            data = other if other["outside"] == 0 else data
    except InputError as error:
        outcome.refusal = str(error)
        return outcome
    outcome.data = dict(data)
    if "first_outside" in data:
        outcome.data["first_outside"] = _locate(data["first_outside"], trace)
    return outcome


class Window:
    def __init__(self) -> None:
        self.steps = 0
        self._traces: dict[object, Trace] = {}

    def add_step(self, rows: list[Row]) -> None:
        self.steps += 1
        for row in rows:
            sample = row.sample
            if sample.rule.has_a_global_norm:  # which tensors share it may differ between steps
                key: object = (self.steps, sample.rule.form)
            else:
                dtypes = tuple((k, part.lane.joined.dtype) for k, (part, _) in sample.after.items())
                key = (sample.rule.form, dtypes)
            self._traces.setdefault(key, {}).setdefault(sample.piece, []).append(row)

    def judge(self) -> Iterator[Outcome]:
        """Empties the window."""
        traces, self._traces, self.steps = self._traces, {}, 0
        return map(_judge, traces.values())
