"""Exact runs of rules on a small problem."""

import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from _truestep import core

from truestep.arguments import PathLike, kind_of, path_from, whole_number
from truestep.errors import InputError
from truestep.reference import exact_numbers
from truestep.reports import Illustrated


class Solution(Illustrated):
    """What `solve` computed. Print it for the report; a notebook shows its plot too."""

    @property
    def runs(self) -> list[dict[str, Any]]:
        """A dict for each rule, in order.

        It has the last iterate `x`, its value `f` and the `average` of the iterates, as decimal
        strings. A run that diverged has an `error` in their place.
        """
        return list(self.data["runs"])


def _text(name: str, given: object) -> str:
    if isinstance(given, os.PathLike):
        given = os.fspath(given)
    if not isinstance(given, str):
        raise InputError(f"{name} is a string, not {kind_of(given)}")
    return given


def _finite_numbers(name: str, given: Any, most_axes: int) -> tuple[int, list[float | str]]:
    """The length of a row, and all the numbers."""
    shape, numbers = exact_numbers(name, given)
    if len(shape) > most_axes or not numbers:
        wanted = ("one number", "a number or a list of them", "a row of numbers for each step")
        raise InputError(f"{name} must be {wanted[most_axes]}, and its shape is {shape}")
    if not np.isfinite([number for number in numbers if isinstance(number, float)]).all():
        raise InputError(f"{name} has a number that is not finite")
    return shape[1] if len(shape) == 2 else 1, numbers


def _as_typed(name: str, given: Any, most_axes: int) -> str:
    """A float stands for the decimal that it prints as, so that 0.1 is the command's 0.1."""
    if isinstance(given, str):
        return given
    return ",".join(map(str, _finite_numbers(name, given, most_axes)[1]))


def solve(
    rule: PathLike | Iterable[PathLike],
    *,
    objective: str | None = None,
    problem: str | None = None,
    gradients: Any = None,
    data: PathLike | None = None,
    start: Any = None,
    dimension: int | None = None,
    noise: Any = None,
    seed: int = 0,
    steps: int | None = None,
    step_sizes: Any = None,
    rows: int | None = None,
    batch: int | None = None,
    digits: int = 50,
    plot: bool = True,
) -> Solution:
    """Runs rules on a small problem, in as many digits as you ask for.

    Give one of `objective`, `problem` and `gradients`. Each run is repeated at a higher
    precision until two agree.

    Args:
        rule: A rule, or a list of rules to compare.
        objective: A function to minimise, in the formula language: "sum((x - 1)^4)".
        problem: A built-in one: "quartic", "quadratic", "least-squares" or "logistic".
        gradients: A file of gradients, or an array with a number or a row for each step.
        data: A LIBSVM file, for "least-squares" or "logistic".
        start: One number for every coordinate, or a list. A float stands for the decimal that
            it prints as.
        dimension: The number of coordinates.
        noise: The standard deviation of noise that is added to each entry of each gradient.
        seed: Decides the noise, the batches and a made-up matrix.
        steps: By default 100, or all of a longer list of gradients.
        step_sizes: A file or an array with the lr of each step.
        rows: The number of rows in the matrix of "least-squares", without `data`.
        batch: How many rows each gradient is estimated from. By default it is exact.
        digits: The significant digits of each result.
        plot: Whether to keep the curves, which `save` needs for `.svg` and `.csv`.

    Returns:
        Each rule's last iterate, and the plot.

    Example:
        >>> import truestep
        >>> sgd = truestep.solve("torch.sgd lr=0.25", objective="(x - 1)^2", start=3, steps=2)
        >>> sgd.runs[0]["x"], sgd.runs[0]["f"]
        (['1.5'], '0.25')
    """
    asked = core.SolveArguments()
    rules = rule if isinstance(rule, Iterable) and not isinstance(rule, str) else [rule]
    asked.rules = [_text("a rule", one) for one in rules]
    asked.seed = whole_number("seed", seed, 0, 10**12)
    asked.digits = whole_number("digits", digits, 1, 100_000)
    for name, count, least, most in (
        ("steps", steps, 0, 10**12),
        ("dimension", dimension, 1, 10_000),
        ("rows", rows, 1, 100_000),
        ("batch", batch, 1, 100_000),
    ):
        if count is not None:
            setattr(asked, name, whole_number(name, count, least, most))
    if objective is not None:
        asked.objective = _text("objective, in the formula language,", objective)
    if problem is not None:
        asked.problem = _text("problem", problem)
    if start is not None:
        asked.start = _as_typed("start", start, 1)
    if noise is not None:
        asked.noise = _as_typed("noise", noise, 0)
    if data is not None:
        asked.read_data(path_from(data))
    if isinstance(gradients, str | os.PathLike):
        asked.read_gradients(path_from(gradients))
    elif gradients is not None:
        width, numbers = _finite_numbers("gradients", gradients, 2)
        asked.take_gradients(numbers, width)
    if isinstance(step_sizes, str | os.PathLike):
        asked.read_step_sizes(path_from(step_sizes))
    elif step_sizes is not None:
        asked.take_step_sizes(_finite_numbers("step_sizes", step_sizes, 1)[1])
    text, report, svg, csv = core.solve(asked, bool(plot))
    files = {".json": report + "\n"} | ({".svg": svg, ".csv": csv} if plot else {})
    return Solution(text, json.loads(report), files)
