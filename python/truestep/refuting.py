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
    """What `refute` found. Print it for the report; a notebook shows its plot too."""

    def __init__(self, found: core.Refutation) -> None:
        super().__init__(found.text, json.loads(found.json))
        self._found = found

    @property
    def found(self) -> bool:
        """Whether a problem defeats the rule. False is no proof that the rule converges."""
        return bool(self.data["found"])

    @property
    def problem(self) -> dict[str, Any] | None:
        """The problem, or None if none was found.

        It has the `interval` that x is clipped to, and x's `start`. Gradients that repeat are in
        `gradients`; random ones are in `values` and `probabilities`.
        """
        problem = self.data["problem"]
        return dict(problem) if problem else None

    @cached_property
    def _figure(self) -> dict[str, str]:
        return dict(zip((".svg", ".csv"), self._found.figure(), strict=True))

    def save(self, path: PathLike) -> None:
        """Writes one file, of the kind that its suffix names.

        Args:
            path: A name that ends in `.json` for the report, `.svg` or `.csv` for the plot, `.txt`
                for one period of the gradients, or `.v` for a proof that Coq checks.

        Raises:
            InputError: The suffix is another, or this result has no such file.
        """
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
    """Looks for a convex problem on which a rule never nears the optimum.

    The problem has one variable. If its gradients repeat, interval arithmetic shows that the
    rule fails for all time. The report's `basis` says whether a result is so enclosed, or tested.

    Args:
        rule: The rule, with its settings. Without an lr it is given 1e-3.
        random: Try only independent random gradients, and none that repeat.
        seed: Decides the random gradients' draws.

    Returns:
        The problem and its report, or a report of where the search looked.

    Example:
        >>> import truestep
        >>> lion = truestep.refute("optax.lion")
        >>> lion.found, lion.problem["gradients"]
        (True, [9.0, -2.0, -2.0, -2.0, -2.0])
    """
    return Refutation(core.refute(rule_from(rule), bool(random), whole_number("seed", seed, 0)))


def refutation_map(rule: str) -> Illustrated:
    """Finds the smallest problem that defeats a rule, for each of 64 pairs of beta1 and beta2.

    That is 64 searches, so it takes far longer than `refute`.

    Args:
        rule: A rule that has both betas, such as "paper.adam".

    Returns:
        A result that prints as a table, and whose `save` writes `.json`, or a picture as `.svg`.
    """
    text, data, svg = core.map_betas(rule_from(rule))
    return Illustrated(text, json.loads(data), {".json": data + "\n", ".svg": svg})
