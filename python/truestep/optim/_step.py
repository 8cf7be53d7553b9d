"""One step of every group: gather, check, and only then write."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch

from truestep.optim._launch import CudaLaunch, Launch, Refusals
from truestep.optim._norms import squared_norms
from truestep.optim._plan import Plan
from truestep.optim._recipe import Recipe, number
from truestep.optim._staging import Staging, State
from truestep.optim._storage import Group


class Stepper:
    """It keeps no gradient or state alive between steps."""

    def __init__(self) -> None:
        self._plans: dict[int, Plan] = {}  # by the group's number
        self._refusals = Refusals()
        self._sizes: list[int] = []  # of the groups, when they were last searched for repeats
        self._has_repeats = False

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A copy starts afresh."""
        return Stepper, ()

    def step(self, optimizer: torch.optim.Optimizer, recipe_of: Callable[[Group], Recipe]) -> None:
        self._refusals.raise_any()
        groups = optimizer.param_groups
        grad_scale = getattr(optimizer, "grad_scale", None)  # GradScaler sets these two
        found_inf = getattr(optimizer, "found_inf", None)
        if (sizes := [len(group["params"]) for group in groups]) != self._sizes:
            self._sizes, self._has_repeats = sizes, len(_rounds(groups)) > 1
        rounds = _rounds(groups) if self._has_repeats else [groups]
        for some in rounds:
            self._step_once(some, optimizer.state, recipe_of, grad_scale, found_inf)
        if grad_scale is not None:
            _unscale_gradients(rounds[0], grad_scale, found_inf)

    def _step_once(
        self,
        groups: Sequence[Group],
        states: dict[Any, State],
        recipe_of: Callable[[Group], Recipe],
        grad_scale: object,
        found_inf: object,
    ) -> None:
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
        if staging:
            staging.require_copies_apart(param for group in groups for param in group["params"])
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


def _rounds(groups: Sequence[Group]) -> list[Sequence[Group]]:
    """A parameter that is listed twice takes two steps, as in PyTorch. The second is in round 2."""
    rounds: list[Sequence[Group]] = [[group | {"params": []} for group in groups]]
    seen: Counter[int] = Counter()
    for k, group in enumerate(groups):
        for param in group["params"]:
            if seen[id(param)] == len(rounds):
                rounds.append([one | {"params": []} for one in groups])
            rounds[seen[id(param)]][k]["params"].append(param)
            seen[id(param)] += 1
    return rounds


def _unscale_gradients(groups: Sequence[Group], grad_scale: Any, found_inf: Any) -> None:
    """PyTorch's fused optimizers leave them unscaled, unless they skip the step."""
    factor = torch.as_tensor(grad_scale, dtype=torch.float64).reshape(()).reciprocal().float()
    if found_inf is not None:
        factor = factor.masked_fill(torch.as_tensor(found_inf).reshape(()).to(factor) != 0, 1)
    by_device: dict[torch.device, list[torch.Tensor]] = {}
    for group in groups:
        for param in group["params"]:
            if param.grad is not None:
                by_device.setdefault(param.grad.device, []).append(param.grad.detach())
    for device, grads in by_device.items():
        torch._foreach_mul_(grads, factor.to(device))


def _is_skipped(found_inf: object, launches: list[Launch], staging: Staging | None) -> bool:
    """False also where the device will skip the step for itself."""
    must_know = staging is not None and staging.seeds_a_buffer
    if not must_know and all(launch.skips_on_device for launch in launches):
        return False
    return bool(number("found_inf", found_inf))
