"""Hashes of an optimizer's state and weights, which another process can compare with its own."""

import hashlib
import re
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch.optim import Optimizer

from truestep.watching.early_steps import has_only_zeros
from truestep.watching.fingerprints import held_by, highest_count, snapshot_of

# torch.compile, DDP, FSDP and activation checkpointing add these to a tensor's name.
_WRAPPERS = re.compile(r"^module\.|\b(_orig_mod|_\w+_wrapped_module)\.")


class StateDigest(NamedTuple):
    """Each hash is of a few values of each tensor."""

    steps: int | None  # None if it shows no counter
    is_blank: bool
    tensors: int  # whose state was seen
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


def _cast(state: dict[str, bytes], dtype: torch.dtype) -> dict[str, bytes]:
    cast = {
        key: array("d", torch.tensor(array("d", values), dtype=torch.float64).to(dtype).tolist())
        for key, values in state.items()
    }
    return {key: bytes(values) for key, values in cast.items() if bytes(values).strip(b"\0")}


def _in_order(states: dict[str, dict[str, bytes]]) -> dict[str, list[tuple[str, bytes]]]:
    return {name: sorted(state.items(), key=str) for name, state in states.items() if state}


def digest_of(optimizer: Optimizer, names: list[str]) -> StateDigest:
    tensors = held_by(optimizer, names)
    with torch.no_grad():
        snapshot = snapshot_of(optimizer, tensors, None)
    prints = snapshot.fingerprints()
    steps = int(highest_count(prints)) if snapshot.with_counter else None
    states = _in_order({name: one.state for name, one in prints.items()})
    dtypes = {name: param.dtype for name, param, _ in tensors if param.is_floating_point()}
    cast = _in_order({name: _cast(prints[name].state, dtype) for name, dtype in dtypes.items()})
    is_blank = not states and (
        steps == 0 or (not snapshot.has_opaque_state and has_only_zeros(optimizer))
    )
    return StateDigest(
        steps,
        is_blank,
        tensors=len(states),
        names=hash_by_name((name, None) for name in names),
        values=hash_by_name(states.items()),
        unnamed_values=_hash(states.values()),
        values_if_cast=hash_by_name(cast.items()),
        weights=hash_by_name((name, one.weights) for name, one in prints.items()),
    )
