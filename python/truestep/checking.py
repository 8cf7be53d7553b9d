"""Judges a recorded run."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from _truestep import core

from truestep import arrays
from truestep.arguments import (
    PathLike,
    ids_from,
    kind_of,
    optional_dtype,
    optional_rule,
    path_from,
)
from truestep.errors import InputError
from truestep.reports import Report

Trace: TypeAlias = PathLike | Mapping[str, Any]


def is_trace(value: object) -> bool:
    return isinstance(value, str | Mapping) or hasattr(value, "__fspath__")


def read_trace(
    trace: object, dtype: str | None, rule: object = None, strict: bool = False
) -> core.Arrays:
    """`rule` and `strict` only go into the line of Python that a torch.save file gets."""
    if not is_trace(trace):
        raise InputError(f"a trace is a file's name or a dict of arrays, not {kind_of(trace)}")
    if isinstance(trace, Mapping):
        return arrays.to_core(arrays.by_name(trace))
    return core.read_arrays(path_from(trace), dtype, None if rule is None else str(rule), strict)


def check(
    trace: Trace,
    rule: str | None = None,
    *,
    dtype: Any = None,
    strict: bool = False,
    evidence: bool = True,
    allow: Iterable[str] = (),
) -> Report:
    """Judges a recorded run: does it follow the rule?

    Args:
        trace: A .safetensors, .npz or .csv file, a folder of .npy files, or a dict of arrays.
        rule: What the optimizer claims, such as "torch.adamw lr=1e-3". By default, the rule that
            the file names.
        dtype: The parameter's real format, if the trace holds it in a wider one.
        strict: A pass must also tell the rule from each one that differs in a single choice.
        evidence: Without it the report comes sooner, and has no plot, smallest run or certificate.
        allow: The ids of known causes. The report is `ok` if it has no others.

    Example:
        >>> import numpy as np, truestep
        >>> grad = np.random.default_rng(0).normal(size=(5, 8))
        >>> param = np.vstack([np.zeros(8), -0.5 * grad]).cumsum(axis=0)
        >>> truestep.check({"param": param, "grad": grad}, "torch.sgd lr=0.5").verdict
        'pass'
    """
    claimed = optional_rule(rule)
    format_name = optional_dtype(dtype)
    data = read_trace(trace, format_name, rule, bool(strict))
    claimed = claimed or data.rule
    if claimed is None:
        raise InputError("the trace does not name its rule; add 'torch.adamw lr=1e-3' or the like")
    found = core.check(data, claimed, format_name, bool(strict), bool(evidence), ids_from(allow))
    return Report({"": found})
