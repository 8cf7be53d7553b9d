"""The optimizers: each one's arguments, and the rule that they spell."""

from collections.abc import Iterable
from typing import Any, Literal, Unpack

import torch

from truestep.errors import InputError, Unsupported
from truestep.optim._optimizer import Optimizer
from truestep.optim._recipe import Recipe, betas_of, number, numbers, switches
from truestep.optim._shards import is_being_built_by_zero
from truestep.optim._storage import Group, Storage, StorageOptions

Params = Iterable[Any]
"""Tensors, named tensors or groups."""


class SGD(Optimizer):
    """torch.optim.SGD: the rule torch.sgd."""

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float | torch.Tensor = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
        **storage: Unpack[StorageOptions],
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise InputError("nesterov=True needs a momentum above 0, and no dampening")
        defaults = dict(lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay)
        defaults |= dict(nesterov=nesterov, maximize=maximize)
        defaults |= dict(foreach=foreach, differentiable=differentiable, fused=fused)
        super().__init__(params, defaults, storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        settings = numbers(group, "lr", "momentum", "dampening", "weight_decay")
        keys = {"buffer": "momentum_buffer"} if settings["momentum"] else {}
        options = switches(group, "nesterov", "maximize")
        return Recipe("torch.sgd", storage, settings, keys, options, counts_steps=False)


class Adagrad(Optimizer):
    """torch.optim.Adagrad: the rule torch.adagrad. Its state exists from the start."""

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
    """torch.optim.RMSprop: the rule torch.rmsprop."""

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


def _adam_keys(group: Group) -> dict[str, str]:
    keys = {"m": "exp_avg", "v": "exp_avg_sq"}
    return keys | {"vmax": "max_exp_avg_sq"} if group["amsgrad"] else keys


class Adam(Optimizer):
    """torch.optim.Adam: the rule torch.adam, or torch.adamw if its decay is decoupled."""

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad)
        defaults |= dict(maximize=maximize, decoupled_weight_decay=decoupled_weight_decay)
        defaults |= dict(foreach=foreach, fused=fused)
        defaults |= dict(capturable=capturable, differentiable=differentiable)
        super().__init__(params, defaults, storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        dialect = "torch.adamw" if group["decoupled_weight_decay"] else "torch.adam"
        settings = numbers(group, "lr", "eps", "weight_decay") | betas_of(group)
        options = switches(group, "amsgrad", "maximize")
        return Recipe(dialect, storage, settings, _adam_keys(group), options)


class AdamW(Adam):
    """torch.optim.AdamW: the rule torch.adamw."""

    _kept_on_load = (*Adam._kept_on_load, "decoupled_weight_decay")

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        **storage: Unpack[StorageOptions],
    ) -> None:
        super().__init__(
            params,
            lr,
            betas,
            eps,
            weight_decay,
            amsgrad,
            foreach=foreach,
            maximize=maximize,
            capturable=capturable,
            differentiable=differentiable,
            fused=fused,
            decoupled_weight_decay=True,
            **storage,
        )


class Adamix(Optimizer):
    """The rule paper.adamix: Adam without bias correction, its divisor raised to `gamma`."""

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-3,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        gamma: float = 0.5,
        amsgrad: bool = False,
        *,
        capturable: bool = False,
        fused: bool | None = None,
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, betas=betas, eps=eps, gamma=gamma, amsgrad=amsgrad)
        defaults |= dict(capturable=capturable, fused=fused)
        super().__init__(params, defaults, storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        settings = numbers(group, "lr", "eps", "gamma") | betas_of(group)
        options = switches(group, "amsgrad")
        return Recipe("paper.adamix", storage, settings, _adam_keys(group), options)


class AdagradScalar(Optimizer):
    """The rule paper.adagrad-scalar: one step size, from the gradient's norm.

    A "global" norm covers every group that has that scope, and every shard.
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


class Lion(Optimizer):
    """The rule optax.lion, with Optax's default decay, which is decoupled."""

    def __init__(
        self,
        params: Params,
        lr: float | torch.Tensor = 1e-4,
        betas: tuple[float | torch.Tensor, float | torch.Tensor] = (0.9, 0.99),
        weight_decay: float = 1e-3,
        *,
        capturable: bool = False,
        fused: bool | None = None,
        **storage: Unpack[StorageOptions],
    ) -> None:
        defaults = dict(lr=lr, betas=betas, weight_decay=weight_decay)
        super().__init__(params, defaults | dict(capturable=capturable, fused=fused), storage)

    def _spell(self, group: Group, storage: Storage) -> Recipe:
        settings = numbers(group, "lr", "weight_decay") | betas_of(group)
        # Optax multiplies a narrow m by beta in m's own format, and the kernels do not.
        options: dict[str, object] = {"narrow_product": False} if storage.state_format else {}
        return Recipe("optax.lion", storage, settings, {"m": "exp_avg"}, options)
