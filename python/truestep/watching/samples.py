"""Copies what the oracle needs of one step."""

import math
from dataclasses import dataclass, field

import torch
from torch.optim import Optimizer

from truestep import codes
from truestep.errors import InputError
from truestep.watching.copies import Batch, Part, local
from truestep.watching.fingerprints import Held, state_tensors
from truestep.watching.live_rule import LiveRule
from truestep.watching.opaque import DTYPES, opaque_parts, state_of
from truestep.watching.pieces import Piece, Placement, whole_piece
from truestep.watching.sample_arrays import Values, cut_piece, named_arrays, plain_numbers
from truestep.watching.spec import OptimizerSpec

#: The most elements of a step that are copied for a rule that needs whole tensors.
WHOLE_BUDGET = 1 << 20

_BOOKS = {"qmap1", "qmap2"}  # of bitsandbytes: codes are held to the codec's own


@dataclass
class Sample:
    piece: Piece
    rule: LiveRule
    grad: Part
    before: Values
    after: Values = field(default_factory=dict)
    opaque: str = ""  # what the tensor has that cannot be read


def _dense(grad: torch.Tensor) -> torch.Tensor:
    return grad.coalesce().to_dense() if grad.is_sparse else grad


def _obstacle(param: torch.Tensor, rule: LiveRule) -> str | None:
    if param.grad.is_sparse and rule.text.startswith("torch.sparseadam "):
        rows = param.grad.coalesce().values()
        if param.grad.sparse_dim() > 1 or not rows.unsqueeze(-1).flatten(1).any(1).all():
            return "the sparse gradient is not of whole rows, or has a row of zeros"
    elif param.grad.layout is not torch.strided:  # its repeated rows are added in an unknown way
        return "the gradient is sparse"
    if getattr(param.grad, "placements", None) != getattr(param, "placements", None):
        return "the gradient is not sharded as the parameter is"
    if local(param).dtype not in DTYPES:
        return f"the oracle has no format {param.dtype}"
    if param.is_cpu and local(param).is_shared():
        return "the weights are in shared memory, where another process may write during a step"
    return None


class StepSample:
    """Built before the step, and finished after it."""

    def __init__(
        self, optimizer: Optimizer, tensors: list[Held], spec: OptimizerSpec, where: Placement
    ):
        self.samples: list[Sample] = []
        self.not_checked: dict[str, str] = {}  # why, by tensor
        self.overridden: set[str] = set()
        self.guessed: set[str] = set()
        self.unspelled: set[str] = set()
        self.unused_keys: set[str] = set()
        self._spec = spec
        scale = getattr(optimizer, "grad_scale", None)
        self.grad_scale = scale.detach().clone() if isinstance(scale, torch.Tensor) else None
        self._open: list[tuple[Held, list[Sample]]] = []

        batch = Batch()
        for held, rule, pieces in self._choose(optimizer, tensors, spec, where):
            grad = local(_dense(held.param.grad))
            arrays = self._arrays(optimizer, held, rule, pieces[0])
            samples = [
                Sample(
                    piece, rule, batch.add(piece.cut(grad)), cut_piece(arrays, piece, rule, batch)
                )
                for piece in pieces
            ]
            self._open.append((held, samples))
        batch.seal()

    def finish(self, optimizer: Optimizer) -> None:
        batch = Batch()
        for held, samples in self._open:
            arrays = self._arrays(optimizer, held, samples[0].rule, samples[0].piece)
            has_a_codec = self._spec.has_a_codec
            state = state_of(optimizer, held.param, has_a_codec)
            opaque = opaque_parts(held.param, state, has_a_codec)
            rule = self._rule_of_pieces(samples[0], has_codes=bool(codes.scale_keys(state)))
            for sample in samples:
                sample.after, sample.opaque = (
                    cut_piece(arrays, sample.piece, sample.rule, batch),
                    opaque,
                )
                sample.rule = rule
            self.samples += samples
        batch.seal()
        self._open = []

    def _rule_of_pieces(self, sample: Sample, has_codes: bool) -> LiveRule:
        rule, codec = sample.rule, sample.rule.rule.codec
        if codec is None:
            return rule
        if not self._spec.chooses_what_to_quantise:
            has_codes = codec.quantises(math.prod(sample.piece.shape))
        return rule.for_coded_pieces if has_codes else rule.for_plain_pieces

    def with_nonzero_gradient(self, among: set[str]) -> set[str]:
        asked = (one for one in self.samples if one.piece.name in among)
        return {one.piece.name for one in asked if one.grad.tensor().any()}

    def with_nan(self) -> list[str]:
        """The tensors in whose weights or state the step left a NaN."""
        parts = [(one.piece.name, part) for one in self.samples for part, _ in one.after.values()]
        if not any(lane.joined.isnan().any() for lane in {part.lane for _, part in parts}):
            return []
        return list({name: None for name, part in parts if part.tensor().isnan().any()})

    def _arrays(
        self, optimizer: Optimizer, held: Held, rule: LiveRule, piece: Piece
    ) -> dict[str, torch.Tensor]:
        param = held.param
        state = plain_numbers(optimizer, held, rule, self._spec) | state_tensors(
            optimizer, param, self._spec.has_a_codec
        )
        if (used := self._spec.uses(state)) is not None:
            self.unused_keys |= state.keys() - used - _BOOKS
            state = {key: tensor for key, tensor in state.items() if key in used}
        return named_arrays(param, state if self._spec.reads_state else {}, rule, piece)

    def _choose(
        self, optimizer: Optimizer, tensors: list[Held], spec: OptimizerSpec, where: Placement
    ) -> list[tuple[Held, LiveRule, list[Piece]]]:
        rules: dict[tuple[int, torch.dtype], LiveRule] = {}
        chosen, needed_whole = [], []
        for held in tensors:
            name, param, group = held
            if param.grad is None or local(param).numel() == 0:
                continue
            key = id(group), local(param).dtype
            try:
                if key not in rules:
                    rules[key] = spec.rule_for(optimizer, group, key[1])
                    self.overridden.update(spec.overridden(rules[key]))
                    self.guessed |= spec.guessed(group)
                    self.unspelled |= spec.beyond_the_rule(group, key[1])
            except InputError as error:
                self.not_checked[name] = f"the settings are not a valid rule ({error})"
                continue
            rule, whole = rules[key], whole_piece(name, param)
            if obstacle := _obstacle(param, rule):
                self.not_checked[name] = obstacle
            elif (rule.for_plain_pieces if rule.rule.codec else rule).rule.is_elementwise:
                chosen.append((held, rule, where.pieces(whole, param, rule.rule.codec)))
            elif whole.shape != whole.whole_shape:
                self.not_checked[name] = "the rule needs whole tensors, and this rank has a shard"
            else:
                needed_whole.append((held, rule, [whole]))
        return chosen + self._within_budget(needed_whole, where)

    def _within_budget(
        self, candidates: list[tuple[Held, LiveRule, list[Piece]]], where: Placement
    ) -> list[tuple[Held, LiveRule, list[Piece]]]:
        sizes = [math.prod(pieces[0].shape) for _, _, pieces in candidates]
        if any(rule.has_a_global_norm for _, rule, _ in candidates) and (
            self.not_checked or sum(sizes) > WHOLE_BUDGET
        ):
            why = f"the norm needs every tensor whole, in at most {WHOLE_BUDGET:,} elements"
            self.not_checked |= {held.name: why for held, _, _ in candidates}
            return []
        chosen, room = [], WHOLE_BUDGET
        # The room goes first to tensors that were never judged, and in each window to another.
        turns = [(where.window + turn) % len(candidates) for turn in range(len(candidates))]
        for i in sorted(turns, key=lambda i: candidates[i][0].name in where.judged):
            if sizes[i] > WHOLE_BUDGET:
                why = f"the rule needs whole tensors, and these are over {WHOLE_BUDGET:,} elements"
                self.not_checked[candidates[i][0].name] = why
            elif sizes[i] <= room:
                room -= sizes[i]
                chosen.append(candidates[i])
        return chosen
