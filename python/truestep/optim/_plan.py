"""What a group's steps reuse, for as long as only its lr changes."""

import functools
import operator

import torch
from _truestep import kernels

from truestep.optim import _devices
from truestep.optim._recipe import Recipe
from truestep.optim._storage import Group

_kernel = functools.lru_cache(maxsize=256)(kernels.Kernel)


def _is_constant(value: object) -> bool:
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str | torch.dtype)


def _surroundings() -> tuple[int, bool, kernels.Reader]:
    return torch.get_num_threads(), _devices.EMULATES_CUDA, _devices.READER


class Plan:
    def __init__(self, group: Group, recipe: Recipe) -> None:
        self.recipe = recipe
        self._surroundings = threads, emulates_cuda, reader = _surroundings()
        seed = recipe.storage.seed
        kernel = _kernel(recipe.rule_without_settings, seed or 0, threads, emulates_cuda)
        self.batch = kernels.Batch(
            reader,
            kernel,
            recipe.settings,
            recipe.keys,
            recipe.counts_steps,
            recipe.stays_on_device,
            seed is None,
        )
        # A tensor or a list can change inside, so a group that has one is read anew at each step.
        settings = (value for key, value in group.items() if key not in ("params", "param_names"))
        self._group = dict(group) if all(map(_is_constant, settings)) else None

    def follow(self, group: Group) -> bool:
        """Takes up the group's lr. False if anything else may have changed."""
        known, lr = self._group, group["lr"]
        if known is None or not isinstance(lr, float) or self._surroundings != _surroundings():
            return False
        known["lr"] = lr
        if not (all(map(operator.is_, known.values(), group.values())) and known == group):
            return False
        self.batch.set_lr(lr)
        return True
