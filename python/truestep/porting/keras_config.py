"""Reads a live Keras optimizer as the call that would build it."""

import inspect
from typing import Any

from truestep.errors import InputError, Unsupported
from truestep.porting.configuration import Configuration, Group, simplest, without_decay
from truestep.porting.schedules import fit, shortest, without_its_schedule

_FLOAT32_UNIT = 2.0**-24


def _is_keras_own(kind: type) -> bool:
    return kind.__module__.startswith("keras.")


def _class_that_steps(kind: type) -> type:
    """A subclass that only defines `build`, as the one that diff writes, steps as its base."""
    methods = {key for key, value in vars(kind).items() if inspect.isroutine(value)}
    if not _is_keras_own(kind) and methods <= {"build"} and len(kind.__bases__) == 1:
        return _class_that_steps(kind.__bases__[0])
    return kind


def _groups_by_decay(optimizer: Any, rule: str) -> list[Group]:
    marks = ("_exclude_from_weight_decay", "_exclude_from_weight_decay_pattern")
    if _is_keras_own(type(optimizer)) and not any(getattr(optimizer, x, None) for x in marks):
        return [Group(rule)]
    if not optimizer.built:
        raise InputError(
            "the optimizer may exclude variables from decay, and has not seen them yet: first call "
            "optimizer.build(model.trainable_variables)"
        )
    ranks: dict[str, set[int]] = {rule: set(), without_decay(rule): set()}
    for variable in optimizer._trainable_variables:
        own = rule if optimizer._use_weight_decay(variable) else without_decay(rule)
        ranks[own].add(len(variable.shape))
    return simplest([Group(own, sorted(some)) for own, some in ranks.items() if some])


def read_keras(optimizer: Any, reads_the_schedule: bool) -> Configuration:
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)  # loss scaling is no part of it
    kind = _class_that_steps(type(optimizer))
    name = kind.__name__
    if not _is_keras_own(kind):
        raise Unsupported(
            f"{name} has methods of its own, which cannot be read. truestep.probe({name}, rule) "
            f"tests it against a rule, and truestep.identify({name}) may find one"
        )
    schedule, words, notes = optimizer._learning_rate, "", []
    if hasattr(schedule, "get_config"):
        read = fit if reads_the_schedule else without_its_schedule
        lr, words, note = read(schedule, schedule, _FLOAT32_UNIT)
        notes.append(note)
    elif callable(schedule) and reads_the_schedule:
        raise Unsupported("its lr is a function without a step. Give scheduler=False")
    else:
        lr = float(optimizer.learning_rate)
        lr = shortest(lr, _FLOAT32_UNIT * lr)
    given = optimizer.get_config() | {"learning_rate": lr, "name": None}
    arguments = ", ".join(f"{key}={value!r}" for key, value in given.items())
    rule = f"keras.optimizers.{name}({arguments}){words}"
    groups = _groups_by_decay(optimizer, rule)
    if len(groups) > 1:
        variables = optimizer._trainable_variables
        spared = sorted({x.name for x in variables if not optimizer._use_weight_decay(x)})
        notes.append(f"group 0 is decayed, and group 1 is not: variables named {', '.join(spared)}")
    return Configuration(groups, notes)
