"""Runs one probe of the survey."""

import importlib
import importlib.util
import os
import warnings
from typing import Any, NamedTuple

import truestep
from truestep.survey.entries import Entry


class Cell(NamedTuple):
    verdict: str  # or "does not run", or "crashes"
    text: str  # the report, or why there is none
    data: dict[str, Any]

    @property
    def failed_cases(self) -> list[str]:
        cases = self.data["cases"] if self.verdict == "fail" else []
        return [case["id"] for case in cases if "failure" in case]


def _subject(entry: Entry, dtype: str) -> Any:
    if entry.library == "keras":  # its default is TensorFlow, installed or not
        backends = [name for name in ("jax", "torch") if importlib.util.find_spec(name)]
        os.environ.setdefault("KERAS_BACKEND", [*backends, "tensorflow"][0])
    module, _, name = entry.path.partition(":")
    subject = getattr(importlib.import_module(module), name)
    if entry.library != "mlx":
        return subject
    from truestep.survey.mlx_step import step_of

    return step_of(subject, entry.rule, dtype)


def probe_cell(entry: Entry, dtype: str) -> Cell:
    profile = "" if dtype == "float32" else entry.profile.format(dtype=dtype)
    rule = f"{entry.rule} {profile}".strip()
    warnings.simplefilter("ignore")
    try:
        subject = _subject(entry, dtype)
    except Exception as error:
        return Cell("does not run", f"it cannot be imported: {error}", {})
    try:
        # No library promises to keep the gradient, so a write to it is a note.
        report = truestep.probe(
            subject, rule, dtypes=[dtype], options=entry.options, writes_gradient=True
        )
    except truestep.InputError as error:
        return Cell("does not run", str(error), {})
    return Cell(report.verdict, report.text, report.data)
