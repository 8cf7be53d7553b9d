"""Runs one probe of the survey."""

import importlib
import importlib.util
import os
import warnings
from typing import Any, NamedTuple

import truestep
from truestep.survey.entries import Entry


class Task(NamedTuple):
    entry: Entry
    dtype: str
    on_gpu: bool = False


class Cell(NamedTuple):
    verdict: str  # or "does not run", or "crashes"
    text: str  # the report, or why there is none
    data: dict[str, Any]

    @property
    def failed_cases(self) -> list[str]:
        cases = self.data["cases"] if self.verdict == "fail" else []
        return [case["id"] for case in cases if "failure" in case]


def choose_keras_backend() -> None:
    """Its default is TensorFlow, installed or not."""
    backends = [name for name in ("jax", "torch") if importlib.util.find_spec(name)]
    os.environ.setdefault("KERAS_BACKEND", [*backends, "tensorflow"][0])


def _subject(entry: Entry, dtype: str) -> Any:
    choose_keras_backend()
    module, _, name = entry.path.partition(":")
    subject = getattr(importlib.import_module(module), name)
    if entry.library != "mlx":
        return subject
    from truestep.survey.mlx_step import step_of

    return step_of(subject, entry.rule, dtype)


_ON_JAX = ("optax", "keras")


def gpu_name(library: str) -> str:
    """Of the GPU that this library's probes will use."""
    try:
        if library in _ON_JAX:
            return str(importlib.import_module("jax").devices("gpu")[0].device_kind)
        return str(importlib.import_module("torch").cuda.get_device_name())
    except (ImportError, RuntimeError, AssertionError) as error:
        raise truestep.InputError(f"{library} has no GPU to use: {error}") from None


def probe_cell(task: Task) -> Cell:
    entry, dtype, on_gpu = task
    device = None if not on_gpu else "gpu:0" if entry.library in _ON_JAX else "cuda"
    warnings.simplefilter("ignore")
    try:
        subject = _subject(entry, dtype)
    except Exception as error:
        return Cell("does not run", f"it cannot be imported: {error}", {})
    try:
        # No library promises to keep the gradient, so a write to it is a note.
        report = truestep.probe(
            subject,
            entry.rule_in(dtype),
            dtypes=[dtype],
            options=entry.options,
            device=device,
            writes_gradient=True,
        )
    except truestep.InputError as error:
        return Cell("does not run", str(error), {})
    return Cell(report.verdict, report.details, report.data)
