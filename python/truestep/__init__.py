"""Does this optimizer compute the update that it claims?

`probe` runs an optimizer on chosen inputs, `check` judges a run that you recorded, and `watch`
samples a training job. Each holds the optimizer to a rule, such as "torch.adamw lr=1e-3".
PyTorch, JAX and Keras are imported only when they are used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from _truestep import core as _core

from truestep.arguments import formula
from truestep.checking import check
from truestep.errors import InputError, SubjectFailure, Unsupported
from truestep.porting import diff
from truestep.probing import identify, probe
from truestep.recording import Recorder, record
from truestep.reference import Reference
from truestep.refuting import Refutation, refutation_map, refute
from truestep.reports import Difference, Identification, Judgement, Report
from truestep.solving import Solution, solve
from truestep.theorems import Findings, claims, reproduce

if TYPE_CHECKING:
    from truestep import callbacks as callbacks
    from truestep import optim as optim
    from truestep.watching import watch as watch

__version__ = _core.version
__all__ = [
    "Difference",
    "Findings",
    "Identification",
    "InputError",
    "Judgement",
    "Recorder",
    "Reference",
    "Refutation",
    "Report",
    "Solution",
    "SubjectFailure",
    "Unsupported",
    "check",
    "claims",
    "diff",
    "formula",
    "identify",
    "probe",
    "record",
    "refutation_map",
    "refute",
    "reproduce",
    "solve",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("callbacks", "optim"):
            return importlib.import_module(f"truestep.{name}")
        if name == "watch":
            return importlib.import_module("truestep.watching").watch
        raise AttributeError(f"module 'truestep' has no attribute {name!r}")
