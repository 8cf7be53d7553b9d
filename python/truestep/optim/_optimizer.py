"""What makes a kernel a torch.optim.Optimizer."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar

import torch

from truestep.errors import Unsupported
from truestep.optim._checkpoint import Checkpoint
from truestep.optim._devices import is_device_scalar
from truestep.optim._recipe import Recipe
from truestep.optim._step import Stepper
from truestep.optim._storage import (
    FORMATS,
    Group,
    Storage,
    StorageOptions,
    name_the_state_dtype,
    storage_of,
)

Loss = TypeVar("Loss")

# torch.compile cannot see the kernels' writes, so it must not trace them.
_step = torch.compiler.disable(Stepper.step)


def _stays_on_device(group: Group) -> bool:
    return bool(group.get("fused") or group.get("capturable"))


Params = Iterable[Any]
"""Tensors, named tensors or groups."""


class Optimizer(torch.optim.Optimizer):  # type: ignore[misc, unused-ignore]
    """The base of truestep's optimizers, and a `torch.optim.Optimizer`.

    Every subclass takes these options, for all groups or in one.

    Keyword Args:
        state_dtype: The dtype of the state, such as `torch.bfloat16` to halve float32's. By
            default it is the parameter's, except where that is too narrow for the rule.
        rounding: How 16-bit values are stored: "stochastic", the default, or "nearest", which
            is PyTorch's way and loses small changes.
        master_weights: Step a float32 copy of each 16-bit parameter.
        seed: Decides the noise of stochastic rounding. By default each tensor draws its own.
    """

    _kept_on_load: ClassVar[tuple[str, ...]] = ("capturable", "differentiable")

    def __init__(
        self, params: Iterable[Any], defaults: Mapping[str, Any], storage: StorageOptions
    ) -> None:
        for key in storage.keys() - StorageOptions.__annotations__.keys():
            raise TypeError(f"{type(self).__name__}() got an unexpected keyword argument {key!r}")
        defaults = {**defaults, **storage}
        self._recipe(defaults).rule()
        name_the_state_dtype(defaults)
        super().__init__(params, defaults)
        if defaults.get("fused"):  # GradScaler then leaves unscaling and skipping to the step
            self._step_supports_amp_scaling = True

    def rule(self, group: Group, dtype: torch.dtype | None = None) -> str:
        """Says what a group computes, as a rule for `truestep.check` or `truestep.probe`.

        Args:
            group: One of `param_groups`, whose present settings are taken.
            dtype: The parameters whose rounding the rule states. By default, the group's narrowest.

        Returns:
            The complete rule string.

        Example:
            >>> import torch
            >>> import truestep.optim
            >>> optimizer = truestep.optim.AdamW([torch.nn.Parameter(torch.ones(2))], lr=0.5)
            >>> optimizer.rule(optimizer.param_groups[0]).split()[:2]
            ['torch.adamw', 'lr=0.5']
        """
        dtypes = (param.dtype for param in group.get("params", ()) if param.dtype in FORMATS)
        narrowest = min(dtypes, key=lambda one: one.itemsize, default=torch.float32)
        return self._recipe(group).rule(dtype or narrowest)

    def add_param_group(self, param_group: Group) -> None:
        """Adds a group of parameters. A setting that is out of range raises `InputError`."""
        if isinstance(param_group, dict):
            self._recipe(self.defaults | param_group).rule()
        super().add_param_group(param_group)
        name_the_state_dtype(param_group)

    def step(self, closure: Callable[[], Loss] | None = None) -> Loss | None:
        """Steps each parameter that has a gradient.

        Args:
            closure: Computes the loss and its gradients, before the step.

        Returns:
            What the closure returned, if there is one.

        Raises:
            InputError: A setting or a tensor is refused. Nothing has then changed.
        """
        loss = None
        if closure is not None:
            with torch.enable_grad():
                loss = closure()
        _step(self._stepper, self, self._recipe_of_a_step)
        return loss

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Loads a copy of a checkpoint. Unlike PyTorch, it does not cast to the parameters' dtypes.

        Args:
            state_dict: From this class, or from PyTorch's class of the same name.
        """
        # PyTorch runs the user's hooks and installs the groups. The state goes around its cast.
        states = {}

        def withhold_state(_: object, given: dict[str, Any]) -> dict[str, Any]:
            checkpoint = Checkpoint(given, self.param_groups, self._recipe, self._kept_on_load)
            states.update(checkpoint.states)
            return {"state": {}, "param_groups": checkpoint.groups}

        with (
            self.register_load_state_dict_pre_hook(withhold_state),
            self.register_load_state_dict_post_hook(lambda _: self.state.update(states), True),
        ):
            super().load_state_dict(state_dict)

    def _recipe(self, group: Group) -> Recipe:
        if group.get("differentiable"):
            raise Unsupported("differentiable=True: autograd cannot see inside truestep's kernels")
        recipe = self._spell(group, storage_of(group))
        recipe.stays_on_device = _stays_on_device(group) and not recipe.takes_a_norm
        return recipe

    def _recipe_of_a_step(self, group: Group) -> Recipe:
        if not (_stays_on_device(group) and is_device_scalar(group["lr"])):
            return self._recipe(group)
        recipe = self._recipe(group | {"lr": 0.0})
        recipe.device_lr = group["lr"]
        return recipe

    @functools.cached_property
    def _stepper(self) -> Stepper:
        return Stepper()

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        raise NotImplementedError("use one of the subclasses of truestep.optim.Optimizer")
