"""Tells listeners of every optimizer's step in this process, from just outside its arithmetic.

The hooks are global because a resume builds a new optimizer. They sit inside the optimizer's own
hooks, so that one which clips the gradient or clamps the weights is not blamed on the step.
"""

import functools
import inspect
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
from torch.optim import Optimizer
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

_HOOKED_STEP = Optimizer.profile_hook_step(lambda: None).__code__


class Listener(Protocol):
    def before_step(self, optimizer: Optimizer, closure_calls: int) -> None:
        """Called again after each call of the step's closure, which makes the gradient."""

    def after_step(self, optimizer: Optimizer) -> None: ...


@dataclass
class _Call:
    listeners: list[Listener]
    handles: list[Any] = field(default_factory=list)
    depth: int = 0  # above 0 inside super().step(), which runs the hooks again


_listeners: list[weakref.ref[Listener]] = []
_calls: weakref.WeakKeyDictionary[Optimizer, _Call] = weakref.WeakKeyDictionary()
_global_handles: list[Any] = []


def _living() -> list[Listener]:
    return [listener for ref in _listeners if (listener := ref()) is not None]


def _steps_on_the_stack(optimizer: Optimizer) -> int:
    count, frame = 0, inspect.currentframe()
    while frame is not None:
        count += frame.f_code is _HOOKED_STEP and frame.f_locals.get("self") is optimizer
        frame = frame.f_back
    return count


def _end_call(optimizer: Optimizer) -> None:
    for handle in _calls.pop(optimizer).handles:
        handle.remove()


def _enter(optimizer: Optimizer, *_: object) -> None:
    if optimizer in _calls:
        if _steps_on_the_stack(optimizer) > 1:
            _calls[optimizer].depth += 1
            return
        _end_call(optimizer)  # the last step raised
    if listeners := _living():
        last = optimizer.register_step_pre_hook(_eager(_before))
        first = optimizer.register_step_post_hook(_eager(_after))
        optimizer._optimizer_step_post_hooks.move_to_end(first.id, last=False)
        _calls[optimizer] = _Call(listeners, [last, first])


def _before(optimizer: Optimizer, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    call = _calls.get(optimizer)
    if call is None or call.depth > 0:
        return args, kwargs
    _announce(optimizer, call, 0)
    if callable(kwargs.get("closure")):
        return args, kwargs | {"closure": _announcing(kwargs["closure"], optimizer, call)}
    if len(args) > 1 and callable(args[1]) and not isinstance(args[1], torch.nn.Module):
        return (args[0], _announcing(args[1], optimizer, call), *args[2:]), kwargs
    return args, kwargs


def _announce(optimizer: Optimizer, call: _Call, closure_calls: int) -> None:
    for listener in call.listeners:
        listener.before_step(optimizer, closure_calls)


def _announcing(closure: Callable[..., Any], optimizer: Optimizer, call: _Call) -> Any:
    calls = 0

    def closure_then_announce(*args: Any, **kwargs: Any) -> Any:
        nonlocal calls
        loss = closure(*args, **kwargs)
        calls += 1
        _eager(_announce)(optimizer, call, calls)
        return loss

    return closure_then_announce


def _after(optimizer: Optimizer, *_: object) -> None:
    call = _calls.get(optimizer)
    if call is not None and call.depth == 0:
        for listener in call.listeners:
            listener.after_step(optimizer)


def _leave(optimizer: Optimizer, *_: object) -> None:
    call = _calls.get(optimizer)
    if call is not None and call.depth > 0:
        call.depth -= 1
    elif call is not None:
        _end_call(optimizer)


@functools.cache
def _eager(hook: Callable[..., Any]) -> Any:
    """Keeps torch.compile from tracing the hook."""
    return torch.compiler.disable(hook)


def listen(listener: Listener) -> None:
    """The listener is held weakly."""
    _listeners[:] = map(weakref.ref, [*_living(), listener])
    if not _global_handles:
        _global_handles.append(register_optimizer_step_pre_hook(_eager(_enter)))
        _global_handles.append(register_optimizer_step_post_hook(_eager(_leave)))


def stop_listening(listener: Listener) -> None:
    _listeners[:] = [weakref.ref(other) for other in _living() if other is not listener]
    # Inside a step PyTorch may be walking its hooks, and then raises if one is removed.
    if _listeners or any(_steps_on_the_stack(optimizer) for optimizer in list(_calls)):
        return
    for optimizer in list(_calls):
        _end_call(optimizer)
    while _global_handles:
        _global_handles.pop().remove()
