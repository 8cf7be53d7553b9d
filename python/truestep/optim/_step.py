"""One step of every group: gather, check, and only then write."""

from collections.abc import Callable

import torch

from truestep.optim._launch import CudaLaunch, Launch, Refusals
from truestep.optim._norms import squared_norms
from truestep.optim._plan import Plan
from truestep.optim._recipe import Recipe, number
from truestep.optim._staging import Staging
from truestep.optim._storage import Group


class Stepper:
    """It keeps no gradient or state alive between steps."""

    def __init__(self) -> None:
        self._plans: dict[int, Plan] = {}  # by the group's number
        self._refusals = Refusals()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy starts afresh."""
        return Stepper, ()

    def step(self, optimizer: torch.optim.Optimizer, recipe_of: Callable[[Group], Recipe]) -> None:
        self._refusals.raise_any()
        groups, states = optimizer.param_groups, optimizer.state
        grad_scale = getattr(optimizer, "grad_scale", None)  # GradScaler sets these two
        found_inf = getattr(optimizer, "found_inf", None)
        # They are put back after a whole step, so no other step meets one that is half used.
        earlier, self._plans = self._plans, {}
        plans: dict[int, Plan] = {}
        launches: list[Launch] = []
        staging = None
        first_place = 0
        for k, group in enumerate(groups):
            plan = earlier.get(k)
            if plan is None or not plan.follow(group):
                plan = Plan(group, recipe_of(group))
            plans[k], params = plan, group["params"]
            for place in plan.batch.gather(params, states, first_place):
                staging = staging or Staging(states)
                staging.add(plan.batch, plan.recipe, place, params[place - first_place])
            for call in plan.batch.calls():
                launches.append(
                    CudaLaunch(call, plan.recipe, grad_scale, found_inf, self._refusals)
                    if call.workspace_bytes
                    else Launch(call, plan.recipe.device_lr, grad_scale)
                )
            first_place += len(params)
        if found_inf is not None and _is_skipped(found_inf, launches, staging):
            return

        for launch in launches:
            launch.check()
        takes_a_norm = plans and plans[0].recipe.takes_a_norm
        norms = squared_norms(groups, launches) if takes_a_norm else None

        if staging:
            staging.keep_new_state()
        for plan in plans.values():
            torch.autograd.graph.increment_version(plan.batch.params())
        for launch in launches:
            launch.step(norms)
        if staging:
            staging.copy_back()
        for plan in plans.values():
            plan.batch.clear()
        self._plans = plans


def _is_skipped(found_inf: object, launches: list[Launch], staging: Staging | None) -> bool:
    """False also where the device will skip the step for itself."""
    must_know = staging is not None and staging.seeds_a_buffer
    if not must_know and all(launch.skips_on_device for launch in launches):
        return False
    return bool(number("found_inf", found_inf))
