"""A function step(param, grad, state, t, settings), which updates NumPy arrays in place."""

from collections.abc import Callable
from typing import Any

import numpy as np

from truestep.errors import InputError
from truestep.subjects.base import Setup, Subject, Turn, host_view


class NumpyStep(Subject):
    def __init__(self, step: Callable[..., Any], setup: Setup) -> None:
        if setup.device is not None:
            raise InputError("a step function is given NumPy arrays, so it cannot have a device")
        super().__init__(step, setup, {"huge"})
        self.tells_settings = True

    def _start(self) -> None:
        [tensor] = self._tensors
        self._param, self._grad = host_view(tensor.param), host_view(tensor.grad)
        self._own: dict[Any, Any] = {}

    def _step(self, turns: list[Turn], scale: float, overflow: bool) -> None:
        [(t, told, _)] = turns
        before = None if self._has_worked else self._param.tobytes()
        with np.errstate(all="ignore"):  # some cases overflow by design
            result = self._maker(self._param, self._grad, self._own, t, told, **self._setup.options)
        if result is not None and result is not self._param and before == self._param.tobytes():
            raise InputError(
                f"{self.name} returns a value and leaves param as it was; "
                "update it in place, as in `param -= update`"
            )

    def _set_count(self, old: int, new: int) -> bool:
        return True  # it is told t

    def _state(self, j: int) -> list[tuple[str, Any]]:
        return [(str(name), value) for name, value in self._own.items()]
