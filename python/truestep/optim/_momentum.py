"""The optimizers that keep a momentum, and divide by nothing."""

from typing import Unpack

import torch

from truestep.errors import InputError
from truestep.optim._optimizer import Optimizer, Params
from truestep.optim._recipe import Recipe, betas_of, numbers, switches
from truestep.optim._storage import Group, Storage, StorageOptions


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
