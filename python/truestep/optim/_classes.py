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
    """Stochastic gradient descent with momentum, as `torch.optim.SGD`. Its rule is `torch.sgd`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        momentum: The decay factor of the momentum buffer; 0 keeps no buffer.
        dampening: The gradient joins the buffer times 1 minus this.
        weight_decay: This multiple of the parameter is added to the gradient.
        nesterov: Use Nesterov's momentum. It needs a momentum, and no dampening.
        maximize: Step up the gradient.
        foreach: Has no effect.
        differentiable: Must be False.
        fused: Keep the step counts on a CUDA device, and let the step itself unscale and skip for
            `GradScaler`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.
    """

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


def _adam_keys(group: Group) -> dict[str, str]:
    keys = {"m": "exp_avg", "v": "exp_avg_sq"}
    return keys | {"vmax": "max_exp_avg_sq"} if group["amsgrad"] else keys


class Adam(Optimizer):
    """Adam, as `torch.optim.Adam`. Its rule is `torch.adam`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        betas: The decay factors of the gradient's average and of its square's.
        eps: Added to the divisor, outside its root.
        weight_decay: This multiple of the parameter is added to the gradient.
        amsgrad: Divide by the largest second moment so far.
        foreach: Has no effect.
        maximize: Step up the gradient.
        capturable: Keep the step counts on a CUDA device, so that a graph can capture the step.
        differentiable: Must be False.
        fused: As `capturable`, and the step itself unscales and skips for `GradScaler`.
        decoupled_weight_decay: Decay as `AdamW` does. The rule is then `torch.adamw`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.
    """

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
    """Adam with decoupled weight decay, as `torch.optim.AdamW`. Its rule is `torch.adamw`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        betas: The decay factors of the gradient's average and of its square's.
        eps: Added to the divisor, outside its root.
        weight_decay: Each step first multiplies the parameter by `1 - lr * weight_decay`.
        amsgrad: Divide by the largest second moment so far.
        maximize: Step up the gradient.
        foreach: Has no effect.
        capturable: Keep the step counts on a CUDA device, so that a graph can capture the step.
        differentiable: Must be False.
        fused: As `capturable`, and the step itself unscales and skips for `GradScaler`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.

    Example:
        >>> import torch
        >>> import truestep.optim
        >>> x = torch.nn.Parameter(torch.ones(2))
        >>> x.grad = torch.tensor([3.0, -4.0])
        >>> truestep.optim.AdamW([x], lr=0.1, weight_decay=0.5).step()
        >>> [round(value, 4) for value in x.tolist()]
        [0.85, 1.05]
    """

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
    """Adam without bias correction, and with its divisor raised to the power `gamma`.

    Its rule is `paper.adamix`: `x -= lr * m / (sqrt(v) + eps)**gamma`.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        betas: The decay factors of the gradient's average and of its square's.
        eps: Added to the root, inside the power.
        gamma: From 0, which is SGD on the averaged gradient, to 1, which is Adam.
        amsgrad: Divide by the largest second moment so far.
        capturable: Keep the step counts on a CUDA device, so that a graph can capture the step.
        fused: As `capturable`, and the step itself unscales and skips for `GradScaler`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.

    Example:
        >>> import torch
        >>> import truestep.optim
        >>> x = torch.nn.Parameter(torch.ones(2))
        >>> x.grad = torch.tensor([4.0, -9.0])
        >>> truestep.optim.Adamix([x], lr=0.1, betas=(0, 0), gamma=0.5).step()
        >>> [round(value, 4) for value in x.tolist()]
        [0.8, 1.3]
    """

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


class Lion(Optimizer):
    """Lion: a step of fixed size against a mix of the gradient and its average.

    Its rule is `optax.lion`, whose default weight decay it has.

    Args:
        params: The tensors, named tensors or groups to step.
        lr: The learning rate.
        betas: The average's share in the mix, and its decay factor.
        weight_decay: Each step also takes `lr * weight_decay` times the parameter off it.
        capturable: Keep the step counts on a CUDA device, so that a graph can capture the step.
        fused: As `capturable`, and the step itself unscales and skips for `GradScaler`.
        **storage: `state_dtype`, `rounding`, `master_weights` and `seed`; see `Optimizer`.

    Example:
        >>> import torch
        >>> import truestep.optim
        >>> x = torch.nn.Parameter(torch.ones(2))
        >>> x.grad = torch.tensor([3.0, -4.0])
        >>> truestep.optim.Lion([x], lr=0.1, weight_decay=0).step()
        >>> [round(value, 4) for value in x.tolist()]
        [0.9, 1.1]
    """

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
