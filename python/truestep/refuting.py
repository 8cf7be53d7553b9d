"""Convex problems on which a rule goes the wrong way."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from _truestep import core

from truestep.arguments import PathLike, path_from, rule_from, whole_number
from truestep.errors import InputError
from truestep.reports import Illustrated, Result


class Refutation(Result):
    """From `refute`."""

    def __init__(self, found: core.Refutation) -> None:
        super().__init__(found.text, json.loads(found.json))
        self._found = found

    @property
    def found(self) -> bool:
        return bool(self.data["found"])

    @property
    def problem(self) -> dict[str, Any] | None:
        """Its `gradients`, `interval` and `start`; or `values` and `probabilities`."""
        problem = self.data["problem"]
        return dict(problem) if problem else None

    @cached_property
    def _figure(self) -> dict[str, str]:
        return dict(zip((".svg", ".csv"), self._found.figure(), strict=True))

    def save(self, path: PathLike) -> None:
        """Writes .json, the plot as .svg or .csv, the gradients as .txt, or the proof as .v."""
        file = path_from(path)
        no_plot = "" if self.found else "no problem was found"
        writers: dict[str, tuple[str, Callable[[], str]]] = {
            ".json": ("", lambda: json.dumps(self.data) + "\n"),
            ".svg": (no_plot, lambda: self._figure[".svg"]),
            ".csv": (no_plot, lambda: self._figure[".csv"]),
            ".txt": (self._found.why_no_period, self._found.gradient_file),
            ".v": (self._found.why_no_coq, self._found.coq),
        }
        if file.suffix not in writers:
            raise InputError(f"{file} must end in {' or '.join(writers)}")
        obstacle, contents = writers[file.suffix]
        if obstacle:
            raise InputError(f"{file} was not written, since {obstacle}")
        core.write_text(file, contents())

    def _repr_html_(self) -> str:
        return Illustrated(self.text, self.data, self._figure if self.found else {})._repr_html_()


def refute(rule: str, *, random: bool = False, seed: int = 1) -> Refutation:
    """Looks for a convex problem that defeats the rule, and certifies it for all time.

    With `random`, only independent random gradients are tried. A notebook shows the plot.
    """
    return Refutation(core.refute(rule_from(rule), bool(random), whole_number("seed", seed, 0)))


def refutation_map(rule: str) -> Illustrated:
    """The smallest problem that defeats the rule, for each of 64 pairs of beta1 and beta2.

    The result saves .json, or its picture as .svg.
    """
    text, data, svg = core.map_betas(rule_from(rule))
    return Illustrated(text, json.loads(data), {".json": data + "\n", ".svg": svg})
