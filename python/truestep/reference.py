"""The exact rule, in multiprecision."""

from decimal import Decimal
from typing import Any

import numpy as np
import numpy.typing as npt
from _truestep import core

from truestep import arrays
from truestep.arguments import rule_from, whole_number
from truestep.errors import InputError


def _numerals(array: arrays.Raw) -> list[float | str]:
    if array.dtype == "int64":  # a double would round those over 2^53
        return [*map(str, array.bits.ravel())]
    return [*map(float, array.doubles().ravel())]


def exact_numbers(name: str, given: Any) -> tuple[tuple[int, ...], list[float | str]]:
    """A float is the binary number that it holds. Text, a Decimal and an int are as written."""
    if hasattr(given, "dtype") and getattr(given.dtype, "kind", "f") not in "OUiu":
        array = arrays.raw(name, given)
        return array.bits.shape, _numerals(array)
    cells = np.array(given, dtype=object)
    numbers: list[float | str] = []
    for cell in cells.ravel():
        if isinstance(cell, str | Decimal | int | np.integer) and not isinstance(cell, bool):
            numbers.append(str(cell))
        elif (array := arrays.raw(name, cell)).bits.shape == ():
            numbers += _numerals(array)
        else:
            raise InputError(f"the rows of {name} differ in length")
    return cells.shape, numbers


def _needs_rows(rule: core.Rule, shape: tuple[int, ...]) -> bool:
    return rule.has_rows if not rule.is_on_axes else rule.state_shape("row", shape) is not None


class Reference:
    """A rule's exact steps on one tensor, to compare an optimizer with.

    Every digit is confirmed by a second run at twice the precision. A float stands for the
    binary number that it holds; write "0.1" as text, or as a `Decimal`, to mean a tenth.

    Args:
        rule: The rule, with its settings.
        x0: The parameter before the first step: an array, or a list of numbers.
        digits: How many significant digits to confirm.

    Example:
        >>> import truestep
        >>> exact = truestep.Reference("torch.adam lr=0.1", ["1"], digits=20)
        >>> exact.step(["0.5"]).tolist()
        [0.900000002]
        >>> exact.digits()
        ['0.90000000199999996']
    """

    def __init__(self, rule: str, x0: Any, digits: int = 50) -> None:
        parsed = rule_from(rule)
        self._shape, start = exact_numbers("x0", x0)
        if len(self._shape) > 1 and _needs_rows(parsed, self._shape):
            raise InputError(
                "Reference steps a vector, so it cannot tell a matrix's rows and columns"
            )
        self._run = core.ConfirmedRun(parsed, start, whole_number("digits", digits, 1, 20000))

    def step(self, grad: Any) -> npt.NDArray[np.float64]:
        """Takes one step.

        Args:
            grad: The gradient, in the shape of `x0`.

        Returns:
            The new parameter, rounded to float64. The run goes on from the exact one.
        """
        shape, numbers = exact_numbers("the gradient", grad)
        if shape != self._shape:
            raise InputError(f"the gradient has shape {shape}, and x0 has {self._shape}")
        self._run.step(numbers)
        return self.x

    @property
    def x(self) -> npt.NDArray[np.float64]:
        """The parameter now, rounded to float64."""
        return np.array(self._run.values).reshape(self._shape)

    @property
    def steps(self) -> int:
        """How many steps were taken."""
        return self._run.steps

    def digits(self) -> list[str]:
        """Returns the parameter's elements as decimals, in row-major order."""
        return self._run.digits
