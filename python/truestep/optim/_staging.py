"""Readies the parameters that the kernels cannot take as they lie, or says why they are refused.

It makes missing state, unwraps shards, and copies what is misaligned or has other strides.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from _truestep import kernels

from truestep.errors import InputError, Unsupported
from truestep.graphs import is_capturing
from truestep.optim import _noise, _overlap, _shards
from truestep.optim._devices import PLAIN_TYPES, has_kernels
from truestep.optim._recipe import Recipe
from truestep.optim._storage import FORMATS, holds

State = dict[str, Any]


class Staging:
    def __init__(self, states: dict[Any, State]) -> None:
        self.seeds_a_buffer = False
        """Whether a momentum buffer's first step differs from its later ones."""
        self._states = states
        self._changed: list[tuple[torch.Tensor, State]] = []
        self._copies: list[tuple[str, torch.Tensor, torch.Tensor]] = []
        self._wrappers: list[torch.Tensor] = []

    def add(self, batch: kernels.Batch, recipe: Recipe, place: int, param: torch.Tensor) -> None:
        with torch.no_grad():
            self._add(batch, recipe, place, param)

    def require_copies_apart(self, params: Iterable[torch.Tensor]) -> None:
        """`params` are all of the optimizer's, each of which has been taken if it is stepped."""
        if self._copies:
            stepped = (
                (f"parameter {place}", param)
                for place, param in enumerate(params)
                if param.grad is not None and not _shards.is_distributed(param)
            )
            _overlap.require_apart([copied[:2] for copied in self._copies], stepped)

    def keep_new_state(self) -> None:
        for param, state in self._changed:
            kept = self._states.setdefault(param, {})
            if "seed" in state and "seed" not in kept:
                _noise.count_an_optimizer(param)
            kept.clear()
            kept.update(state)

    def copy_back(self) -> None:
        for _, original, copy in self._copies:
            original.detach().copy_(copy)
        torch.autograd.graph.increment_version(self._wrappers)

    def _add(self, batch: kernels.Batch, recipe: Recipe, place: int, param: torch.Tensor) -> None:
        name = f"parameter {place}"
        _require_steppable(name, param)
        found = self._states.get(param, {})
        state = _completed(name, found, param, recipe)
        needs_a_seed = recipe.storage.seed is None and recipe.draws_noise(param)
        lacks_a_seed = needs_a_seed and not _noise.is_a_seed(state.get("seed"))
        is_new = lacks_a_seed or any(found.get(key) is not state[key] for key in state)
        if param.is_cuda and is_capturing() and is_new:
            raise Unsupported(
                f"each replay of this CUDA graph would make the state of {name} anew: take one "
                "step before the capture"
            )
        if lacks_a_seed:
            if not _shards.is_distributed(param):
                _plain(name, param)
                _plain(f"the gradient of {name}", param.grad)
            state["seed"] = _noise.new_seed(param)
        elif needs_a_seed:
            state["seed"] = state["seed"].cpu()
        if state or found:
            self._changed.append((param, state))
        buffer_is_new = "buffer" in recipe.keys and found.get(recipe.keys["buffer"]) is None
        self.seeds_a_buffer |= buffer_is_new and bool(recipe.settings.get("dampening"))

        keys = [*recipe.keys.values(), *(["master"] if "master" in state else [])]
        arrays = {key: state[key] for key in keys}
        shard, values, grad = 0, param, param.grad
        if _shards.is_distributed(param):
            shard, values = _shards.shard_number(name, param), param.to_local()
            grad = _shards.local_gradient(f"the gradient of {name}", param)
            self._wrappers.append(param)
            for key in keys:
                if key == "master" or not recipe.takes_a_norm:
                    arrays[key] = _shards.local_part(f"the {key} of {name}", state[key], param)
        if batch.add(place, shard, values, grad, state | arrays, buffer_is_new):
            return

        values = _plain(name, values)
        strides = torch.empty_like(values, device="meta").stride()
        grad = _gradient(f"the gradient of {name}", grad, values, strides)
        for key, array in arrays.items():
            label = f"the {key} of {name}"
            array = _state_array(label, key, array, values, recipe)
            arrays[key] = self._writable(label, array, strides[: array.dim()])
        values = self._writable(name, values, strides)
        if not batch.add(place, shard, values, grad, state | arrays, buffer_is_new):
            raise Unsupported(f"the kernels cannot reach the memory of {name} or its state")

    def _writable(self, name: str, tensor: torch.Tensor, strides: Sequence[int]) -> torch.Tensor:
        if _lies_as(tensor, strides):
            return tensor
        if any(n > 1 and step == 0 for n, step in zip(tensor.shape, tensor.stride(), strict=True)):
            raise InputError(f"{name} is expanded: its elements share memory")
        self._copies.append((name, tensor, _copy(tensor, strides, tensor.dtype)))
        return self._copies[-1][2]


def _completed(name: str, found: State, param: torch.Tensor, recipe: Recipe) -> State:
    """A new dictionary, so that a step that is refused leaves the old one as it was."""
    state = dict(found)
    if recipe.counts_steps or recipe.draws_noise(param):
        # PyTorch's SGD has no count, and a buffer shows that this step is not its first.
        taken = found.get("step", int(found.get("momentum_buffer") is not None))
        state["step"] = recipe.placed_count(name, taken, param)
    dtype = recipe.state_dtype(param)
    is_wider = dtype != param.dtype and holds(dtype, param.dtype)
    for slot, key in recipe.keys.items():
        is_as_old_as_the_count = slot in ("m", "v")  # the others begin with their option
        if found.get(key) is None:
            if is_as_old_as_the_count and found.get("step", 0) > 0:
                raise InputError(f"{name} has taken steps, but its state has no {key}")
            state[key] = recipe.new_state(slot, param)
        elif is_as_old_as_the_count and "step" not in found:
            raise InputError(f"the state of {name} has {key}, but no step count")
        elif is_wider and getattr(found[key], "dtype", None) == param.dtype:
            state[key] = found[key].to(dtype)  # whoever made it took it to be as the parameter is
    if not recipe.storage.has_master(param):
        state.pop("master", None)
    elif found.get("master") is None:
        state["master"] = param.float()
    return state


def _require_steppable(name: str, tensor: torch.Tensor) -> None:
    if tensor.layout != torch.strided or tensor.is_nested:
        kind = "nested" if tensor.is_nested else tensor.layout
        raise Unsupported(f"{name} is {kind}, and truestep's kernels take only dense tensors")
    if tensor.dtype not in FORMATS:
        formats = ", ".join(FORMATS.values())
        raise Unsupported(f"{name} is {tensor.dtype}, and truestep's kernels take {formats}")
    if not has_kernels(tensor.device):
        raise Unsupported(f"{name} is on {tensor.device}; truestep has CPU and NVIDIA kernels")


def _plain(name: str, tensor: object) -> torch.Tensor:
    if not isinstance(tensor, torch.Tensor):
        raise InputError(f"{name} is a {type(tensor).__name__}, not a tensor")
    _require_steppable(name, tensor)
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise Unsupported(f"{name} is a {type(tensor).__name__}, which hides its memory")
    if tensor.numel() > 0 and tensor.untyped_storage().nbytes() == 0:
        raise InputError(f"{name} has no memory: its storage was freed")
    return tensor if type(tensor) in PLAIN_TYPES else tensor.as_subclass(torch.Tensor)


def _require_beside(
    name: str, tensor: torch.Tensor, shape: torch.Size, param: torch.Tensor
) -> None:
    if tensor.shape != shape:
        raise InputError(f"{name} has shape {list(tensor.shape)}, but must have {list(shape)}")
    if tensor.device != param.device:
        raise InputError(f"{name} is on {tensor.device}, but the parameter is on {param.device}")


def _gradient(
    name: str, given: object, param: torch.Tensor, strides: Sequence[int]
) -> torch.Tensor:
    grad = _plain(name, given)
    _require_beside(name, grad, param.shape, param)
    if not holds(param.dtype, grad.dtype):
        raise Unsupported(
            f"{name} is {grad.dtype}, which the parameter's {param.dtype} would round"
        )
    is_ready = grad.dtype == param.dtype and _lies_as(grad, strides)
    return grad if is_ready else _copy(grad, strides, param.dtype)


def _state_array(
    name: str, key: str, given: object, param: torch.Tensor, recipe: Recipe
) -> torch.Tensor:
    array = _plain(name, given)
    is_master = key == "master"
    _require_beside(name, array, param.shape if is_master else recipe.shape_of_state(param), param)
    dtype = torch.float32 if is_master else recipe.state_dtype(param)
    if array.dtype != dtype:
        advice = "convert it" if is_master else "convert it, or set the group's state_dtype"
        raise InputError(f"{name} is {array.dtype}, but must be {dtype}: {advice}")
    return array


def _lies_as(tensor: torch.Tensor, strides: Sequence[int]) -> bool:
    axes = zip(tensor.shape, tensor.stride(), strides, strict=True)
    is_plain = not tensor.is_neg() and tensor.data_ptr() % tensor.element_size() == 0
    return is_plain and all(size <= 1 or has == wants for size, has, wants in axes)


def _copy(tensor: torch.Tensor, strides: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    return tensor.new_empty_strided(tensor.shape, strides, dtype=dtype).copy_(tensor)
