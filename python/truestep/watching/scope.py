"""Which optimizers a watch is about, and what their tensors are called."""

import torch

from truestep.watching.hooks import Optimizer


def _names_in_groups(optimizer: Optimizer) -> list[tuple[str, torch.Tensor]]:
    return [
        (group["param_names"][i] if "param_names" in group else f"group{g}.{i}", param)
        for g, group in enumerate(optimizer.param_groups)
        for i, param in enumerate(group["params"])
    ]


class Scope:
    """The optimizers that hold a model's tensors; or one, and those of its class that follow it."""

    def __init__(self, model: torch.nn.Module | None, optimizer: Optimizer | None) -> None:
        self.model = model
        self._class = None if optimizer is None else type(optimizer)
        # The tensors are kept, not the optimizer, whose state must be freed at a resume.
        self._given = [] if optimizer is None else _names_in_groups(optimizer)
        known = self._known()
        self._wanted = {known[id(param)] for _, param in self._given}

    def _known(self) -> dict[int, str]:
        in_model = [] if self.model is None else self.model.named_parameters()
        return {id(param): name for name, param in (*self._given, *in_model)}

    def names(self, optimizer: Optimizer) -> list[str] | None:
        """A name for each of its tensors, in order, or None if it is not to be watched."""
        known = self._known()
        tensors = _names_in_groups(optimizer)
        shared = {known[id(param)] for _, param in tensors if id(param) in known}
        if self._class is not None:
            shared &= self._wanted if type(optimizer) is self._class else set()
        if not shared:
            return None
        names: dict[str, None] = {}
        for fallback, param in tensors:
            name = known.get(id(param), fallback)
            names[f"{name}#{len(names)}" if name in names else name] = None
        return list(names)
