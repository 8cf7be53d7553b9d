"""The optimizers that divide an average of the gradient by a root of its squares."""

from typing import Unpack

import torch

from truestep.optim._optimizer import Optimizer, Params
from truestep.optim._recipe import Recipe, betas_of, numbers, switches
from truestep.optim._storage import Group, Storage, StorageOptions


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
