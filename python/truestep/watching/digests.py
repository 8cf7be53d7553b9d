"""Hashes of an optimizer's state and weights, which another process can compare with its own."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch.optim import Optimizer

from truestep.watching.checksums import checksum
from truestep.watching.early_steps import has_only_zeros
from truestep.watching.fingerprints import (
    few_values_of,
    held_by,
    highest_count,
    snapshot_of,
    state_tensors,
)
from truestep.watching.resumed_settings import GroupSettings, settings_of

# torch.compile, DDP, FSDP and activation checkpointing add these to a tensor's name.
_WRAPPERS = re.compile(r"^module\.|\b(_orig_mod|_\w+_wrapped_module)\.")

#: A few of a tensor's values, and the checksum of all.
Mark = tuple[bytes, int]


class StateDigest(NamedTuple):
    """Each hash is of the tensors' marks."""

    steps: int | None  # None if it shows no counter
    is_blank: bool
    tensors: int  # whose state was seen
    trainable: int
    settings: list[GroupSettings]
    names: str
    values: str
    unnamed_values: str  # the same, whichever tensor has which
    values_if_cast: str  # to each parameter's dtype, as load_state_dict() does
    weights: str


def _hash(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(sorted(map(repr, parts))).encode()).hexdigest()[:16]


def hash_by_name(values: Iterable[tuple[str, object]]) -> str:
    return _hash((_WRAPPERS.sub("", name), value) for name, value in values)


def key_of(optimizer: Optimizer, names: list[str]) -> str:
    """Tells a job's optimizers apart, in any process. Groups may be added after the first."""
    return f"{type(optimizer).__name__} of {_WRAPPERS.sub('', names[0])}"


def marks_of_weights(tensors: list[tuple[str, torch.Tensor]]) -> dict[str, Mark]:
    few = few_values_of(tensors)
    return {name: (few[name], checksum(tensor)) for name, tensor in tensors}


def _marks_of_state(
    state: dict[str, torch.Tensor], blank: set[str], cast_to: torch.dtype | None
) -> list[tuple[str, Mark]]:
    """Without what is blank, or all zeros."""
    marks = []
    for key, tensor in sorted(state.items(), key=lambda entry: str(entry[0])):
        if key not in blank and (whole := checksum(tensor, cast_to)):
            marks.append((str(key), (few_values_of([(key, tensor)], cast_to)[key], whole)))
    return marks


def digest_of(optimizer: Optimizer, names: list[str]) -> StateDigest:
    tensors = held_by(optimizer, names)
    states, cast = {}, {}
    with torch.no_grad():
        snapshot = snapshot_of(optimizer, tensors, None)
        prints = snapshot.fingerprints()
        for name, param, _ in tensors:
            state = state_tensors(optimizer, param)
            is_unstepped = name in snapshot.with_counter and prints[name].steps == 0
            blank = state.keys() - prints[name].state.keys() if is_unstepped else set()
            if not (marks := _marks_of_state(state, blank, None)):
                continue
            states[name] = cast[name] = marks
            if param.is_floating_point() and {x.dtype for x in state.values()} != {param.dtype}:
                cast[name] = _marks_of_state(state, blank, param.dtype)
        weights = marks_of_weights([(name, param) for name, param, _ in tensors])
    steps = int(highest_count(prints)) if snapshot.with_counter else None
    is_blank = not states and (
        steps == 0 or (not snapshot.has_opaque_state and has_only_zeros(optimizer))
    )
    return StateDigest(
        steps,
        is_blank,
        tensors=len(states),
        trainable=sum(param.requires_grad for _, param, _ in tensors),
        settings=settings_of(optimizer),
        names=hash_by_name((name, None) for name in names),
        values=hash_by_name(states.items()),
        unnamed_values=_hash(states.values()),
        values_if_cast=hash_by_name(entry for entry in cast.items() if entry[1]),
        weights=hash_by_name(weights.items()),
    )
