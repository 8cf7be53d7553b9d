"""A few values of every tensor at every step: enough to recognise it, and cheap."""

import functools
import math
from array import array
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch.optim import Optimizer

from truestep import codes
from truestep.watching.copies import Batch, Part, local
from truestep.watching.opaque import opaque_kind, state_of
from truestep.watching.spec import OptimizerSpec

_VALUES = 8
_COUNTERS = ("step", "t")


class Fingerprint(NamedTuple):
    steps: float  # by its counter, or 0 if it has none
    weights: bytes
    state: dict[str, bytes]  # without what is still blank


Fingerprints = dict[str, Fingerprint]


def has_state(prints: Fingerprints) -> bool:
    return any(one.state for one in prints.values())


def highest_count(prints: Fingerprints) -> float:
    """Tensors that joined late count less, so this is the optimizer's."""
    return max(one.steps for one in prints.values())


def with_nan(prints: Fingerprints) -> list[str]:
    return [
        name
        for name, one in prints.items()
        if any(map(math.isnan, array("d", b"".join([one.weights, *one.state.values()]))))
    ]


class Held(NamedTuple):
    """A parameter, as its optimizer holds it."""

    name: str
    param: torch.Tensor
    group: dict[str, Any]


def params_of(optimizer: Optimizer) -> list[torch.Tensor]:
    return [param for group in optimizer.param_groups for param in group["params"]]


def held_by(optimizer: Optimizer, names: list[str]) -> list[Held]:
    pairs = [(param, group) for group in optimizer.param_groups for param in group["params"]]
    return [Held(name, *pair) for name, pair in zip(names, pairs, strict=True)]


@functools.lru_cache(maxsize=4096)
def _diagonal(shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[tuple[int], tuple[int]]:
    """A view's size and stride. It picks the same elements in every layout."""
    length = 0 if 0 in shape else min(_VALUES, max(shape, default=1))
    gaps = max(length - 1, 1)
    return (length,), (sum(max(n - 1, 0) // gaps * s for n, s in zip(shape, strides, strict=True)),)


def _few_values(tensor: torch.Tensor, batch: Batch, cast_to: torch.dtype | None = None) -> Part:
    tensor = local(tensor)
    few = tensor.as_strided(*_diagonal(tensor.shape, tensor.stride()))
    return batch.add(few if cast_to is None else few.to(cast_to))


def few_values_of(
    tensors: list[tuple[str, torch.Tensor]], cast_to: torch.dtype | None = None
) -> dict[str, bytes]:
    """As a fingerprint would hold them."""
    batch = Batch()
    parts = {name: _few_values(tensor, batch, cast_to) for name, tensor in tensors}
    batch.seal()
    return {name: part.doubles() for name, part in parts.items()}


def _read(value: Any, batch: Batch) -> float | Part:
    """A scalar that may live on a device."""
    if isinstance(value, torch.Tensor) and not value.is_cpu:
        return batch.add(local(value).reshape(1))
    return float(local(value) if isinstance(value, torch.Tensor) else value)


def _number(value: float | Part) -> float:
    return array("d", value.doubles())[0] if isinstance(value, Part) else value


def is_constant(values: bytes) -> bool:
    return values == values[:8] * (len(values) // 8)


@dataclass
class Snapshot:
    """An optimizer just before or after a step. Nothing is fetched until it is asked for."""

    entries: list[tuple[str, float | Part, Part, list[tuple[str, Part]]]]
    with_gradient: set[str]
    with_own_counter: set[str]
    with_counter: set[str]
    found_inf: float | Part
    has_opaque_state: bool = False  # which is left out

    @property
    def is_on_host(self) -> bool:
        return all(weights.lane.joined.is_cpu for _, _, weights, _ in self.entries)

    @property
    def is_skipped(self) -> bool:
        """Whether GradScaler has asked the optimizer to do nothing."""
        return _number(self.found_inf) != 0

    def fingerprints(self) -> Fingerprints:
        prints = {}
        for name, counter, weights, parts in self.entries:
            count = _number(counter)
            unstepped = count == 0 and name in self.with_counter
            state = {}
            for key, part in parts:
                values = part.doubles()
                # An accumulator may start at a constant other than 0.
                if values.strip(b"\0") and not (unstepped and is_constant(values)):
                    state[key] = values
            prints[name] = Fingerprint(count, weights.doubles(), state)
        return prints


def state_tensors(
    optimizer: Optimizer, param: torch.Tensor, has_a_codec: bool = False
) -> dict[str, torch.Tensor]:
    return {
        key: value
        for key, value in state_of(optimizer, param, has_a_codec).items()
        if key not in _COUNTERS and isinstance(value, torch.Tensor)
    }


def snapshot_of(optimizer: Optimizer, tensors: list[Held], spec: OptimizerSpec | None) -> Snapshot:
    """Without a spec, of all the state."""
    batch = Batch()
    found_inf = getattr(optimizer, "found_inf", None)
    snapshot = Snapshot(
        [], set(), set(), set(), 0.0 if found_inf is None else _read(found_inf, batch)
    )
    used = None if spec is None else spec.uses({})
    has_a_codec = spec is not None and spec.has_a_codec
    for name, param, group in tensors:
        usual = "k" if "weight_sum" in group else "step"  # schedule-free ones count in k
        counter, parts = group.get(usual if spec is None else spec.group_counter), []
        state = state_of(optimizer, param, has_a_codec)
        coded = codes.scale_keys(state) if has_a_codec else {}
        if spec is not None and spec.may_rename:
            used = spec.uses(state)
        for key, value in state.items():
            if key in _COUNTERS:
                counter = value
                snapshot.with_own_counter.add(name)
            elif used is not None and key not in used:
                continue
            elif key in coded:
                parts.append((key, _few_values(value.view(torch.uint8), batch)))
            elif opaque_kind(value):
                snapshot.has_opaque_state = True
            elif isinstance(value, torch.Tensor):
                parts.append((key, _few_values(value, batch)))
        if counter is not None:
            snapshot.with_counter.add(name)
        if param.grad is not None:
            snapshot.with_gradient.add(name)
        count = 0.0 if counter is None else _read(counter, batch)
        snapshot.entries.append((name, count, _few_values(param, batch), parts))
    batch.seal()
    return snapshot
