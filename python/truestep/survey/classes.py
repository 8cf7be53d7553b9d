"""Finds every optimizer that a library exports, whether or not it has a rule."""

import importlib
import inspect
from typing import Any, NamedTuple

from truestep.survey.cells import choose_keras_backend

MODULES = {
    "torch": ["torch.optim"],
    "optax": ["optax", "optax.contrib"],
    "keras": ["keras.optimizers"],
    "timm": ["timm.optim"],
    "torch-optimi": ["optimi"],
    "schedulefree": ["schedulefree"],
}
# A step of these needs the loss, the Hessian, or another optimizer.
_NEED_MORE = """
torch.lbfgs optax.lbfgs optax.polyak_sgd optax.momo optax.momo_adam optax.sophia timm.adahessian
timm.lookahead keras.lossscaleoptimizer keras.multioptimizer optax.schedule_free
schedulefree.schedulefreewrapper schedulefree.schedulefreewrapperreference
"""


class Exported(NamedTuple):
    library: str
    module: str
    name: str

    @property
    def rule_name(self) -> str:
        return f"{self.module.partition('.')[0]}.{self.name.lower()}"

    @property
    def steps_from_gradients(self) -> bool:
        return self.rule_name not in _NEED_MORE.split()

    def load(self) -> Any:
        choose_keras_backend()
        return getattr(importlib.import_module(self.module), self.name)


def _is_an_optimizer(name: str, member: Any) -> bool:
    if inspect.isclass(member):
        steps = hasattr(member, "update_step") or callable(getattr(member, "step", None))
        return (steps and not name.endswith("Optimizer")) or name in (
            "LossScaleOptimizer",
            "MultiOptimizer",
        )
    if not callable(member) or name.startswith(("scale_by_", "_")):
        return False
    takes = inspect.signature(member).parameters.keys()
    return bool(takes & {"learning_rate", "max_learning_rate"})


def exported_by(library: str) -> list[Exported]:
    """Not those that it takes from another library. A second name for one is left out too."""
    choose_keras_backend()
    found: dict[int, Exported] = {}
    for path in MODULES[library]:
        module, package = importlib.import_module(path), path.partition(".")[0]
        for name, member in inspect.getmembers(module):
            inner = getattr(member, "func", member)
            is_own = str(getattr(inner, "__module__", "")).partition(".")[0] == package
            if is_own and _is_an_optimizer(name, member):
                one = Exported(library, path, name)
                if id(member) not in found or name == getattr(member, "__name__", ""):
                    found[id(member)] = one
    return sorted(found.values())
