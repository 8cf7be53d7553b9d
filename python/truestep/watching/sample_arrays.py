"""Names a tensor's weights and state as the oracle does, and cuts a piece out of each."""

import math

import torch
from torch.optim import Optimizer

from truestep import codes
from truestep.watching.copies import Batch, Part, local
from truestep.watching.fingerprints import Held
from truestep.watching.live_rule import LiveRule
from truestep.watching.opaque import DTYPES, opaque_kind
from truestep.watching.pieces import Piece
from truestep.watching.spec import OptimizerSpec

SCALES = "_scale"  # after a slot whose values are codes

Values = dict[str, tuple[Part, tuple[int, ...]]]  # by "param" or slot, with the shape


def plain_numbers(
    optimizer: Optimizer, held: Held, rule: LiveRule, spec: OptimizerSpec
) -> dict[str, torch.Tensor]:
    """A formula's state that is kept as Python floats, with the tensor's or in its group.

    Before the first step a group may hold a mere placeholder.
    """
    if rule.rule.is_on_axes:
        return {}
    has_stepped = held.group.get(spec.group_counter, 1)
    places = (held.group if has_stepped else {}) | optimizer.state.get(held.param, {})
    return {
        key: torch.tensor(value, dtype=torch.float64)
        for key, value in places.items()
        if isinstance(value, float) and key not in rule.settings and rule.slot_of(key)
    }


def named_arrays(
    param: torch.Tensor, state: dict[str, torch.Tensor], rule: LiveRule, piece: Piece
) -> dict[str, torch.Tensor]:
    """The parameter, and the state that the oracle can read, under the oracle's names."""
    arrays = {"param": local(param)}
    codec, size = rule.rule.codec, math.prod(piece.shape)
    scale_keys = codes.scale_keys(state) if codec else {}
    for key, tensor in state.items():
        slot = rule.slot_of(key)
        scales = state[scale_keys[key]] if key in scale_keys else None
        if (
            slot
            and codec
            and scales is not None
            and codes.have_the_layout(tensor, scales, size, codec)
        ):
            arrays |= {slot: tensor, slot + SCALES: scales}
        if slot is None or opaque_kind(tensor):
            continue
        tensor, shape = local(tensor), rule.rule.state_shape(slot, list(piece.shape))
        if shape is None or tensor.dtype not in DTYPES or tensor.numel() != math.prod(shape):
            continue
        if piece.order is None or tensor.shape == piece.shape or not shape:
            arrays[slot] = tensor.reshape(shape)
    return arrays


def cut_piece(
    arrays: dict[str, torch.Tensor], piece: Piece, rule: LiveRule, batch: Batch
) -> Values:
    values, codec = {}, rule.rule.codec
    for key, tensor in arrays.items():
        if codec and key + SCALES in arrays:
            part, shape = piece.cut_codes(tensor), piece.sample_shape
        elif codec and key.removesuffix(SCALES) in arrays.keys() - {key}:
            part = piece.cut_scales(tensor, codec)
            shape = (len(part),)
        elif piece.order is None or tensor.ndim == 0:  # one number serves each piece
            part, shape = tensor.reshape(-1), tuple(tensor.shape)
        else:
            part, shape = piece.cut(tensor), piece.sample_shape
        values[key] = batch.add(part), shape
    return values
