"""Finds out what kind of optimizer the user has given, and wraps it for the core."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from truestep.arguments import kind_of
from truestep.errors import InputError
from truestep.subjects.base import Setup, Subject, first_line, name_of
from truestep.subjects.numpy_step import NumpyStep
from truestep.subjects.spelling import RATES, keywords_of

_KINDS = (
    "a torch.optim class, a Keras optimizer class, an Optax constructor, a function that returns "
    "such an optimizer, or step(param, grad, state, t, settings)"
)


def framework_of(kind: type) -> str | None:
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if base.__name__ == "Optimizer" and package in ("torch", "keras"):
            return package
    return None


def is_transformation(value: object) -> bool:
    return not isinstance(value, type) and hasattr(value, "init") and hasattr(value, "update")


def _kind_of_function(function: Callable[..., Any], setup: Setup) -> str:
    defaults, _ = keywords_of(function, skipped=0)
    required = [
        name
        for name, default in defaults.items()
        if default is inspect.Parameter.empty and name not in setup.options
    ]
    try:
        positional = [
            name
            for name, one in inspect.signature(function).parameters.items()
            if one.default is one.empty and one.kind <= one.POSITIONAL_OR_KEYWORD
        ]
    except (TypeError, ValueError) as error:
        raise InputError(f"{name_of(function)} has no signature; wrap it in a function") from error
    if positional and positional[0] not in RATES:
        if len(positional) >= 5 and not set(positional[:5]) & set(RATES):
            return "numpy"
        if "torch" in sys.modules:
            return "torch"
        raise InputError(f"{name_of(function)} takes ({', '.join(positional)}); give {_KINDS}")
    trials = [dict.fromkeys(required, 0.5)] + [{rate: 0.5} for rate in RATES if not required]
    errors = []
    for arguments in trials:  # only what it returns can tell Optax from Keras
        try:
            made = function(**arguments, **setup.options)
        except Exception as error:
            errors.append(error)
            continue
        if is_transformation(made) or framework_of(type(made)) == "keras":
            return framework_of(type(made)) or "optax"
        raise InputError(f"{name_of(function)} returns {kind_of(made)}; give {_KINDS}")
    raise InputError(f"{name_of(function)} cannot be built: {first_line(errors[0])}") from errors[0]


def builtin(name: str, setup: Setup) -> str:
    """The core makes these subjects itself, from their names."""
    if setup.options or setup.device is not None:
        raise InputError(f"the built-in subject {name!r} takes no options and no device")
    return name


def subject_from(given: Any, setup: Setup) -> Subject:
    if is_transformation(given):
        ready = given

        def given() -> Any:
            return ready

        given.__module__, given.__qualname__ = "optax", type(ready).__name__
    if framework_of(type(given)):
        raise InputError(
            f"give the class {type(given).__name__}, or a function that builds it, not an "
            "instance: each case needs a new optimizer"
        )
    if not callable(given):
        raise InputError(f"a subject is {_KINDS}, not {kind_of(given)}")
    inner = getattr(given, "func", given)
    kind = framework_of(inner) if isinstance(inner, type) else None
    match kind or _kind_of_function(given, setup):
        case "torch":
            from truestep.subjects.torch_optimizer import TorchOptimizer

            return TorchOptimizer(given, setup)
        case "keras":
            from truestep.subjects.keras_optimizer import KerasOptimizer

            return KerasOptimizer(given, setup)
        case "optax":
            from truestep.subjects.optax_transformation import OptaxTransformation

            return OptaxTransformation(given, setup)
    return NumpyStep(given, setup)
