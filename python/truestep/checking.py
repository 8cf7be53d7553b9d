"""Judges a recorded run."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from _truestep import core

from truestep import arrays
from truestep.arguments import (
    PathLike,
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


def read_trace(trace: object, dtype: str | None) -> core.Arrays:
    if not is_trace(trace):
        raise InputError(f"a trace is a file's name or a dict of arrays, not {kind_of(trace)}")
    if isinstance(trace, Mapping):
        return arrays.to_core(arrays.by_name(trace))
    return core.read_arrays(path_from(trace), dtype)


def check(
    trace: Trace,
    rule: str | None = None,
    *,
    dtype: Any = None,
    strict: bool = False,
    evidence: bool = True,
) -> Report:
    """Holds a recorded run to a rule, by default the one that its file names.

    `dtype` is the parameter's real format, if the trace holds it in a wider one. `strict` also
    requires the data to rule out the rule's siblings. Without `evidence`, the report has no plot,
    smallest case or certificate, and comes sooner.
    """
    claimed = optional_rule(rule)
    format_name = optional_dtype(dtype)
    data = read_trace(trace, format_name)
    claimed = claimed or data.rule
    if claimed is None:
        raise InputError("the trace does not name its rule; add 'torch.adamw lr=1e-3' or the like")
    return Report({"": core.check(data, claimed, format_name, bool(strict), bool(evidence))})
