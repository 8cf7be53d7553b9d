"""The theorems as property tests, and their counterexamples."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from _truestep import core

from truestep.arguments import (
    kind_of,
    optional_dtype,
    optional_rule,
    options_from,
    whole_number,
)
from truestep.errors import InputError
from truestep.reports import Illustrated, Judgement
from truestep.subjects import builtin, subject_from
from truestep.subjects.base import Setup


class Findings(Judgement, Illustrated):
    """The verdict of `claims` or `reproduce`. Only a pass is true.

    `save` writes `.json`; for `claims` also JUnit's `.xml`, and for `reproduce` the plot as `.svg`
    or `.csv`.
    """

    def __init__(self, verdict: str, text: str, data: str, files: dict[str, str]) -> None:
        super().__init__(verdict, text, json.loads(data))
        self._files = {".json": data + "\n"} | files


def _chosen(
    subject: Any, rule: str | None, dtype: Any, options: Mapping[str, Any] | None, device: Any
) -> tuple[object, core.Rule | None, str]:
    claimed, name = optional_rule(rule), optional_dtype(dtype)
    setup = Setup(claimed, name or "float32", options_from(options, rule), device, compiles=False)
    if subject is None:
        builtin("reference", setup)
        return "reference" if name else None, claimed, setup.dtype
    if isinstance(subject, str):
        return builtin(subject, setup), claimed, setup.dtype
    if claimed is None:
        raise InputError("say which rule the subject claims: add rule='torch.adamw' or the like")
    return subject_from(subject, setup), claimed, setup.dtype


def claims(
    subject: Any = None,
    rule: str | None = None,
    *,
    ids: str | Iterable[str] | None = None,
    dtype: Any = None,
    options: Mapping[str, Any] | None = None,
    device: Any = None,
    seed: int = 1,
    cases: int = 100,
) -> Findings:
    """Tests published claims about optimizers, such as regret bounds, on generated problems.

    Args:
        subject: The optimizer to test, as `probe` takes it. By default, the exact reference.
        rule: The rule that the subject claims. Its `claim` lines and general properties are
            tested too, on the exact reference.
        ids: One claim's id, or a list. By default, all that apply.
        dtype: The format that the subject is run in; by default float32.
        options: More arguments for the subject's constructor.
        device: Where a framework's tensors are put.
        seed: Decides the problems.
        cases: How many problems each claim gets.

    Returns:
        The verdict, with each claim's result in `data`.

    Example:
        >>> import truestep
        >>> truestep.claims(ids="amsgrad-regret", cases=5).verdict
        'pass'
    """
    if not isinstance(ids, Iterable | None):
        raise InputError(f"ids is a claim's name or a list of them, not {kind_of(ids)}")
    names = [ids] if isinstance(ids, str) else [str(one) for one in ids or []]
    if ids is not None and not names:
        raise InputError("ids is empty, so nothing would be checked")
    verdict, text, data, junit = core.claims(
        names,
        *_chosen(subject, rule, dtype, options, device),
        whole_number("seed", seed, 0),
        whole_number("cases", cases, 1),
        None if rule is None else os.fspath(rule),
    )
    return Findings(verdict, text, data, {".xml": junit})


def reproduce(
    claim: str,
    subject: Any = None,
    rule: str | None = None,
    *,
    dtype: Any = None,
    options: Mapping[str, Any] | None = None,
    device: Any = None,
    seed: int = 1,
    steps: int | None = None,
) -> Findings:
    """Runs a published counterexample or experiment.

    Args:
        claim: Its id, such as "reddi-1", where Adam goes to the worst point of an interval.
        subject: The optimizer to run, as `probe` takes it. By default, the exact reference.
        rule: The rule that the subject claims.
        dtype: The format that the subject is run in; by default float32.
        options: More arguments for the subject's constructor.
        device: Where a framework's tensors are put.
        seed: Decides any random gradients.
        steps: The length of the run, in place of the experiment's own.

    Returns:
        A pass if the run shows what was claimed. A notebook shows the plot.

    Example:
        >>> import truestep
        >>> truestep.reproduce("reddi-1").verdict
        'pass'
    """
    verdict, text, data, svg, csv = core.reproduce(
        str(claim),
        *_chosen(subject, rule, dtype, options, device),
        whole_number("seed", seed, 0),
        None if steps is None else whole_number("steps", steps, 1),
    )
    return Findings(verdict, text, data, {".svg": svg, ".csv": csv})
