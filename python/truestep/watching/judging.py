"""Turns rows of samples into a trace, and hands it to the oracle."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from truestep.checking import check
from truestep.errors import InputError
from truestep.watching.findings import FailingRun
from truestep.watching.pieces import Piece
from truestep.watching.sample_arrays import SCALES
from truestep.watching.samples import Sample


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


def _locate(value: dict[str, Any], trace: Trace) -> dict[str, Any]:
    """Restates the oracle's first bad element in terms of the real tensor."""
    piece = next(piece for piece in trace if piece.label == value["tensor"])
    row = next(row for row in trace[piece] if row.step == value["step"])
    index = piece.index_of(value["element"])
    element = int(np.ravel_multi_index(index, piece.whole_shape)) if index else 0
    return value | {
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


def failing_run(trace: Trace) -> FailingRun:
    rule = next(iter(trace.values()))[0].sample.rule
    return FailingRun(_arrays(trace, rule.settings, False), rule.text)
