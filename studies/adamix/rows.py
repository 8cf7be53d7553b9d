"""The optimizers that are compared."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import torch
import truestep.optim

from .setups import Recipe

MOMENTUM = 0.9


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    kind: Literal["sgd", "adam", "adamw", "adamix"]
    gamma: float = 1.0
    has_16_bit_state: bool = False

    def guess(self, recipe: Recipe) -> float:
        """Where the search for lr starts. Gradients c times as large act as lr times c^(1-gamma),
        so Adamix's guess is geometric in gamma, from SGD's / (1 - beta1) to Adam's."""
        if self.kind == "sgd":
            return recipe.sgd_lr
        as_sgd = recipe.sgd_lr / (1 - MOMENTUM)
        return float(as_sgd ** (1 - self.gamma) * recipe.adam_lr**self.gamma)

    def l2(self, recipe: Recipe) -> float:
        """Adamix has no decay of its own, so the training loop adds this to the gradient."""
        return 0.0 if self.kind == "adamw" else recipe.l2

    def optimizer(
        self, params: Iterable[torch.Tensor], recipe: Recipe, lr: float, seed: int
    ) -> truestep.optim.Optimizer:
        if self.kind == "sgd":
            return truestep.optim.SGD(params, lr, MOMENTUM)
        if self.kind == "adam":
            return truestep.optim.Adam(params, lr)
        if self.kind == "adamw":
            return truestep.optim.AdamW(params, lr, weight_decay=recipe.decoupled_decay)
        if self.has_16_bit_state:
            return truestep.optim.Adamix(
                params,
                lr,
                gamma=self.gamma,
                state_dtype=torch.bfloat16,
                rounding="stochastic",
                seed=seed,
            )
        return truestep.optim.Adamix(params, lr, gamma=self.gamma)


ROWS = {
    row.name: row
    for row in (
        Row("sgd", "SGD with momentum", "sgd"),
        Row("adam", "Adam", "adam"),
        Row("adamw", "AdamW", "adamw"),
        *(Row(f"adamix-{g:g}", f"Adamix {g:g}", "adamix", g) for g in (0, 0.25, 0.5, 0.75, 1)),
        Row("adamix-0.5-16", "Adamix 0.5, 16-bit", "adamix", 0.5, has_16_bit_state=True),
    )
}
