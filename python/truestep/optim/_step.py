"""One step of every group: gather, check, and only then write."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from _truestep import kernels

from truestep.optim import _devices
from truestep.optim._launch import Launch, Refusals, Scaling
from truestep.optim._norms import squared_norms
from truestep.optim._recipe import Recipe, number
from truestep.optim._staging import Staging
from truestep.optim._storage import Group

_kernel = functools.lru_cache(maxsize=256)(kernels.Kernel)


def step_groups(
    groups: Sequence[Group],
    recipe_of: Callable[[Group], Recipe],
    states: dict[Any, Any],
    scaling: Scaling,
    refusals: Refusals,
) -> None:
    refusals.raise_any()
    staging = Staging(states)
    batches, launches = [], []
    first_place = 0
    takes_a_norm = False
    for group in groups:
        recipe = recipe_of(group)
        takes_a_norm |= recipe.takes_a_norm
        batch = _batch_for(recipe)
        for place in batch.gather(group["params"], states, first_place):
            staging.add(batch, recipe, place, group["params"][place - first_place])
        first_place += len(group["params"])
        batches.append(batch)
        launches += [Launch(call, recipe, scaling, refusals) for call in batch.calls()]

    if scaling.found_inf is not None:
        skips_on_device = (
            all(one.skips_on_device for one in launches) and not staging.seeds_a_buffer
        )
        if not skips_on_device and number("found_inf", scaling.found_inf):
            return
    for launch in launches:
        launch.check()
    norms = squared_norms(groups, launches) if takes_a_norm else None

    staging.keep_new_state()
    for batch in batches:
        torch.autograd.graph.increment_version(batch.params())
    for launch in launches:
        launch.step(norms)
    staging.copy_back()


def _batch_for(recipe: Recipe) -> kernels.Batch:
    kernel = _kernel(
        recipe.rule_without_settings,
        recipe.storage.seed,
        torch.get_num_threads(),
        _devices.EMULATES_CUDA,
    )
    return kernels.Batch(
        _devices.READER,
        kernel,
        recipe.settings,
        recipe.keys,
        recipe.counts_steps,
        recipe.stays_on_device,
    )
