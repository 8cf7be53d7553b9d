"""Reads a state_dict, ours or PyTorch's, for an optimizer's parameters."""

import copy
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from truestep.errors import InputError
from truestep.optim._noise import is_a_seed
from truestep.optim._recipe import Recipe, number
from truestep.optim._shards import is_distributed
from truestep.optim._storage import FORMATS, Group, StorageOptions, holds, name_the_state_dtype

# What PyTorch added to its groups over time, and what a checkpoint from before then means.
_LATER_SWITCHES = "maximize", "decoupled_weight_decay", "amsgrad", "nesterov", "centered"
_LATER_KEYS = dict.fromkeys(_LATER_SWITCHES, False) | {
    "foreach": None,
    "fused": None,
    "momentum": 0,
}
_ARRAYS = (
    *("exp_avg", "exp_avg_sq", "max_exp_avg_sq"),
    *("sum", "square_avg", "grad_avg", "momentum_buffer"),
)


class Checkpoint:
    """`groups` and `states`, checked and converted. Making one changes nothing."""

    def __init__(
        self,
        state_dict: Mapping[str, Any],
        own_groups: Sequence[Group],
        recipe_of: Callable[[Group], Recipe],
        kept: Sequence[str],
    ) -> None:
        if not {"state", "param_groups"} <= state_dict.keys():
            raise InputError("an optimizer's state_dict has the keys 'state' and 'param_groups'")
        saved_groups, saved_states = state_dict["param_groups"], dict(state_dict["state"])
        sizes = [[len(group["params"]) for group in side] for side in (saved_groups, own_groups)]
        if sizes[0] != sizes[1]:
            raise InputError(
                f"the state_dict's groups have {sizes[0]} parameters, but these have {sizes[1]}"
            )
        self.groups: list[Group] = []
        self.states: dict[Any, Any] = {}
        for saved, own in zip(saved_groups, own_groups, strict=True):
            found = [
                (f"parameter {key}", param, saved_states.pop(key))
                for key, param in zip(saved["params"], own["params"], strict=True)
                if key in saved_states
            ]
            group = _merged(saved, own, kept)
            try:
                recipe = recipe_of(group)
            except KeyError as key:
                raise InputError(f"the state_dict has no {key}: is it another class's?") from None
            recipe.rule()
            is_named = group.get("state_dtype") is not None
            if not is_named and any(
                _would_round(recipe, param, state) for _, param, state in found
            ):
                group["state_dtype"] = "float32"
                recipe = recipe_of(group)
            self.groups.append(group)
            for name, param, state in found:
                self.states[param] = _converted(name, state, param, recipe)
        self.states |= saved_states  # what belongs to no parameter


def _merged(saved: Group, own: Group, kept: Sequence[str]) -> Group:
    group = {key: value for key, value in _LATER_KEYS.items() if key in own}
    unless_saved = "initial_accumulator_value", *StorageOptions.__annotations__
    group |= {key: own[key] for key in unless_saved if key in own}
    group |= saved
    group |= {key: own[key] for key in kept if key in own}
    name_the_state_dtype(group)
    return group


def _would_round(recipe: Recipe, param: torch.Tensor, state: Mapping[str, Any]) -> bool:
    """Whether it has 16-bit state by default, which cannot hold this."""
    dtype = recipe.state_dtype(param)
    arrays = (state[key] for key in _ARRAYS if isinstance(state.get(key), torch.Tensor))
    is_narrow = dtype in FORMATS and dtype.itemsize == 2
    return is_narrow and any(not holds(dtype, array.dtype) for array in arrays)


def _converted(
    name: str, saved: Mapping[str, Any], param: torch.Tensor, recipe: Recipe
) -> dict[str, Any]:
    if param.dtype not in FORMATS:  # no step will read it
        return copy.deepcopy(dict(saved))
    state = {}
    for key, value in saved.items():
        label = f"the {key} of {name}"
        if key == "step":
            state[key] = recipe.placed_count(
                name, number(f"the step count of {name}", value), param
            )
        elif key == "seed":
            if is_a_seed(value):
                state[key] = value.to("cpu", copy=True)
        elif key == "master":
            # PyTorch's classes round it on loading, and then leave it behind the parameter.
            if getattr(value, "dtype", None) == torch.float32 and recipe.storage.has_master(param):
                state[key] = _placed(label, value, param, param.shape, torch.float32)
        elif key in _ARRAYS and value is not None:
            dtype = recipe.state_dtype(param)
            state[key] = _placed(label, value, param, recipe.shape_of_state(param), dtype)
            if value.dtype == torch.float64 != dtype:
                warnings.warn(
                    "float64 state is rounded: only float64 parameters have it", stacklevel=1
                )
        else:
            state[key] = copy.deepcopy(value)
    return state


def _placed(
    name: str, value: object, param: torch.Tensor, shape: torch.Size, dtype: torch.dtype
) -> torch.Tensor:
    """A copy with the parameter's device and strides, so that steps need none."""
    if not isinstance(value, torch.Tensor):
        raise InputError(f"{name} is a {type(value).__name__}, not a tensor")
    if value.shape != shape:
        raise InputError(f"{name} has shape {list(value.shape)}, but must have {list(shape)}")
    if not value.is_floating_point():
        raise InputError(f"{name} is {value.dtype}, not a real floating-point tensor")
    if shape != param.shape:
        return value.detach().to(param.device, dtype, copy=True)
    if is_distributed(value) != is_distributed(param):
        raise InputError(
            f"only one of {name} and the parameter is a DTensor: load with "
            "torch.distributed.checkpoint.state_dict.set_optimizer_state_dict"
        )
    return torch.empty_like(param, dtype=dtype).copy_(value.detach())
