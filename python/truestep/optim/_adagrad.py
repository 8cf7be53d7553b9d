"""The optimizers that divide the gradient by a root of its squares."""

from typing import Literal, Unpack

import torch

from truestep.errors import InputError, Unsupported
from truestep.optim._optimizer import Optimizer, Params
from truestep.optim._recipe import Recipe, number, numbers, switches
from truestep.optim._shards import is_being_built_by_zero
from truestep.optim._storage import Group, Storage, StorageOptions


class Adagrad(Optimizer):
    """AdaGrad, as `torch.optim.Adagrad`. Its rule is `torch.adagrad`.

    It divides each coordinate by the root of its sum of squared gradients. That sum exists as soon
    as the optimizer is built.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        lr_decay: Step t has the learning rate `lr / (1 + (t - 1) * lr_decay)`.
        weight_decay: This multiple of the parameter is added to the gradient.
        initial_accumulator_value: The sum before the first step. A group may have its own.
        eps: Added to the divisor, outside its root.
        foreach: Has no effect.
        maximize: Step up the gradient.
        differentiable: Must be False.
        fused: Keep the step counts on a CUDA device, and let the step itself unscale and skip for
            `GradScaler`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.
    """

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-2,
        lr_decay: float = 0,
        weight_decay: float = 0,
        initial_accumulator_value: float = 0,
        eps: float = 1e-10,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, lr_decay=lr_decay, eps=eps, weight_decay=weight_decay)
        defaults |= dict(initial_accumulator_value=initial_accumulator_value, maximize=maximize)
        defaults |= dict(foreach=foreach, differentiable=differentiable, fused=fused)
        super().__init__(params, defaults, storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        settings = numbers(group, "lr", "lr_decay", "eps", "weight_decay")
        initial = number("initial_accumulator_value", group["initial_accumulator_value"])
        options = switches(group, "maximize") | {"initial_accumulator": initial}
        return Recipe("torch.adagrad", storage, settings, {"v": "sum"}, options, initial_v=initial)

    def add_param_group(self, param_group: Group) -> None:
        """Adds a group of parameters, and makes their sums."""
        super().add_param_group(param_group)
        recipe = self._recipe(param_group)
        for param in param_group["params"]:
            self.state[param] = {
                "step": recipe.placed_count("a new parameter", 0, param),
                "sum": recipe.new_state("v", param),
            }

    def share_memory(self) -> None:
        """Moves the sums to memory that forked processes share."""
        for state in self.state.values():
            state["sum"].share_memory_()


class RMSprop(Optimizer):
    """RMSProp, as `torch.optim.RMSprop`. Its rule is `torch.rmsprop`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        alpha: The decay factor of the squared gradient's average.
        eps: Added to the divisor, outside its root.
        weight_decay: This multiple of the parameter is added to the gradient.
        momentum: The decay factor of the momentum buffer; 0 keeps no buffer.
        centered: Divide by the gradient's standard deviation, in place of its root mean square.
        capturable: Keep the step counts on a CUDA device, so that a graph can capture the step.
        foreach: Has no effect.
        maximize: Step up the gradient.
        differentiable: Must be False.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.
    """

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, momentum=momentum, alpha=alpha, eps=eps, weight_decay=weight_decay)
        defaults |= dict(centered=centered, maximize=maximize)
        defaults |= dict(capturable=capturable, foreach=foreach, differentiable=differentiable)
        super().__init__(params, defaults, storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        settings = numbers(group, "lr", "eps", "weight_decay", "momentum")
        settings["beta2"] = number("alpha", group["alpha"])
        keys = {"v": "square_avg"}
        if settings["momentum"]:
            keys["buffer"] = "momentum_buffer"
        if group["centered"]:
            keys["mean"] = "grad_avg"
        options = switches(group, "centered", "maximize")
        return Recipe("torch.rmsprop", storage, settings, keys, options)


class AdagradScalar(Optimizer):
    """AdaGrad with one step size for all coordinates, from the gradient's norm.

    Its rule is `paper.adagrad-scalar`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        eps: Keeps the divisor from 0.
        initial_accumulator_value: The sum of squared norms before the first step.
        norm_scope: "global" takes one norm over every group that has that scope, and over every
            shard. "tensor" takes each tensor's own.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.

    Example:
        >>> import torch
        >>> import truestep.optim
        >>> x = torch.nn.Parameter(torch.ones(2))
        >>> x.grad = torch.tensor([3.0, -4.0])
        >>> truestep.optim.AdagradScalar([x], lr=1).step()
        >>> [round(value, 4) for value in x.tolist()]
        [0.4, 1.8]
    """

    _holds_one_partition = False

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-2,
        eps: float = 0,
        initial_accumulator_value: float = 0,
        norm_scope: Literal["global", "tensor"] = "global",
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, eps=eps, norm_scope=norm_scope)
        defaults |= dict(initial_accumulator_value=initial_accumulator_value)
        self._holds_one_partition = is_being_built_by_zero()
        super().__init__(params, defaults, storage)

    def add_param_group(self, param_group: Group) -> None:
        """Adds a group. A global norm under `ZeroRedundancyOptimizer` raises `Unsupported`."""
        if self._holds_one_partition and (self.defaults | param_group)["norm_scope"] == "global":
            raise Unsupported(
                "ZeroRedundancyOptimizer gives each rank only some tensors, and a global norm "
                "needs them all. Use AdagradScalar itself: its state is one number for each tensor"
            )
        super().add_param_group(param_group)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        scope = group["norm_scope"]
        if scope not in ("global", "tensor"):
            raise InputError(f"norm_scope={scope!r} is neither 'global' nor 'tensor'")
        settings = numbers(group, "lr", "eps")
        initial = number("initial_accumulator_value", group["initial_accumulator_value"])
        options = {"initial_accumulator": initial, "norm_scope": scope}
        dialect = "paper.adagrad-scalar"
        return Recipe(dialect, storage, settings, {"v": "sum"}, options, initial_v=initial)
