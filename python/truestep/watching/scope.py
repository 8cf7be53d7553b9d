"""Which optimizers a watch is about, and what their tensors are called."""

import weakref
from typing import Any

import torch
from torch.optim import Optimizer

Named = list[tuple[str, torch.Tensor]]


def innermost(optimizer: Any) -> Any:
    """Accelerate and Lightning hand out wrappers, whose own steps run no hooks."""
    inner = getattr(optimizer, "optimizer", None)
    is_wrapper = isinstance(optimizer, Optimizer) and isinstance(inner, Optimizer)
    return innermost(inner) if is_wrapper and inner is not optimizer else optimizer


def with_those_inside(optimizer: Optimizer) -> list[Optimizer]:
    """Lookahead and SAM leave the step, and its state, to another optimizer."""
    inner = [one for one in vars(optimizer).values() if isinstance(one, Optimizer)]
    return [optimizer, *inner]


def _names_in_groups(optimizer: Optimizer) -> Named:
    return [
        (group["param_names"][i] if "param_names" in group else f"group{g}.{i}", param)
        for g, group in enumerate(optimizer.param_groups)
        for i, param in enumerate(group["params"])
    ]


class Scope:
    """The optimizers that hold a model's tensors; or one, and those of its class that follow it."""

    def __init__(self, model: torch.nn.Module | None, optimizer: Optimizer | None) -> None:
        self._model = model
        self._class = None if optimizer is None else type(optimizer)
        # The tensors are kept, not the optimizer, whose state must be freed at a resume.
        self._given = [] if optimizer is None else _names_in_groups(optimizer)
        self._adopted: Named = []
        self._held: weakref.WeakValueDictionary[int, torch.Tensor] = weakref.WeakValueDictionary()
        known = self._known()
        self._wanted = {known[id(param)] for _, param in self._given}

    def _in_model(self) -> Named:
        return [] if self._model is None else list(self._model.named_parameters())

    def _known(self) -> dict[int, str]:
        return {id(p): name for name, p in (*self._given, *self._adopted, *self._in_model())}

    def trainable(self) -> set[str]:
        return {name for name, param in self._in_model() if param.requires_grad}

    def trainable_tensors(self) -> Named:
        return [(n, p) for n, p in self._in_model() or self._given if p.requires_grad]

    def untrained_parts(self) -> set[str]:
        """The kinds of tensor that the model has, and no optimizer's digest covers."""
        has = {
            "frozen weights": any(not param.requires_grad for _, param in self._in_model()),
            "buffers": self._model is not None and any(True for _ in self._model.buffers()),
        }
        return {kind for kind, is_there in has.items() if is_there}

    def remember(self, optimizer: Optimizer) -> None:
        self._held.update({id(param): param for _, param in _names_in_groups(optimizer)})

    def never_held(self) -> Named:
        """The model's trainable tensors that no remembered optimizer has held."""
        return [(n, p) for n, p in self._in_model() if p.requires_grad and id(p) not in self._held]

    def adopt(self, tensors: Named) -> None:
        """Takes in the tensors of a rebuilt model."""
        self._adopted = list((dict(self._adopted) | dict(tensors)).items())

    def forget_adopted(self) -> None:
        self._adopted = []

    def covers(self, optimizer: Optimizer) -> bool:
        known = self._known()
        shared = {known[id(p)] for _, p in _names_in_groups(optimizer) if id(p) in known}
        if self._class is None:
            return bool(shared)
        return type(optimizer) is self._class and bool(shared & self._wanted)

    def names(self, optimizer: Optimizer) -> list[str]:
        """A different name for each of its tensors, in order."""
        known = self._known()
        names: dict[str, None] = {}
        for fallback, param in _names_in_groups(optimizer):
            name = known.get(id(param), fallback)
            names[f"{name}#{len(names)}" if name in names else name] = None
        return list(names)
