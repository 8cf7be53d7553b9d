"""Writes traces."""

from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

from _truestep import core

from truestep import arrays
from truestep.arguments import PathLike, optional_rule, path_from
from truestep.errors import InputError


class Recorder:
    """Collects a run's arrays, step by step. `record` makes one.

    It keeps a copy of each in memory, and writes the file whole when it is closed. A `with`
    block closes it, also after an exception.
    """

    def __init__(self, path: PathLike, rule: str | None) -> None:
        self._path = path_from(path).absolute()
        self._rule = optional_rule(rule)
        self._rows: dict[str, list[arrays.Raw]] = {}
        self._is_closed = False
        if self._path.suffix != ".safetensors":
            raise InputError(f"{path} must end in .safetensors")
        core.require_writable(self._path)

    def add(self, named: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Appends one step's value to each array that is named.

        Args:
            named: Arrays by name. A nested dict names a tensor: `{"bias": {"grad": g}}`.
            **more: The same as keywords: `add(param=x, grad=g)`.

        Raises:
            InputError: An array's shape or dtype has changed, or the file is already written.
        """
        if self._is_closed:
            raise InputError(f"{self._path} is already written")
        if twice := sorted(set(named or {}) & set(more)):
            raise InputError(f"two arrays are called {twice[0]}")
        rows = arrays.by_name({**(named or {}), **more})
        for name, row in rows.items():
            arrays.require_alike(name, self._rows.get(name, [row])[0], row)
        for name, row in rows.items():
            self._rows.setdefault(name, []).append(arrays.Raw(row.dtype, row.bits.copy()))

    def close(self) -> None:
        """Writes the file, unless it is written already.

        Raises:
            InputError: Nothing was added.
        """
        if self._is_closed:
            return
        if not self._rows:
            raise InputError(f"nothing was recorded, so {self._path} is not written")
        trace = arrays.to_core({k: arrays.stacked(k, rows) for k, rows in self._rows.items()})
        if self._rule:
            trace.name_rule(self._rule)
        trace.write(self._path)
        self._rows, self._is_closed = {}, True

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if kind is None or self._rows:  # the steps before a crash are often the wanted ones
            self.close()


def record(path: PathLike, rule: str | None = None) -> Recorder:
    """Begins a trace: a file of a run's parameters and gradients, for `check`.

    Args:
        path: The file to write. Its name must end in `.safetensors`.
        rule: The rule to store in it, so that `check` needs none.

    Returns:
        A recorder, for a `with` block.

    Example:
        >>> import numpy as np
        >>> import truestep
        >>> x = np.array([1.0, -2.0, 3.0])
        >>> with truestep.record("run.safetensors", "torch.sgd lr=0.1") as trace:
        ...     trace.add(param=x)
        ...     for _ in range(5):
        ...         grad = 2 * x
        ...         x -= 0.1 * grad
        ...         trace.add(grad=grad, param=x)
        >>> truestep.check("run.safetensors").verdict
        'pass'
    """
    return Recorder(path, rule)
