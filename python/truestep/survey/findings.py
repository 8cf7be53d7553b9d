"""The failures that a script without truestep has confirmed. The scripts are in examples/survey."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from truestep.survey.entries import Entry


class Finding(NamedTuple):
    script: str
    summary: str
    optimizers: str  # these three are shell patterns
    dtypes: str
    cases: str
    devices: tuple[str, ...] = ("cpu",)  # on which the script has shown it

    def covers(self, entry: Entry, dtype: str, case: str) -> bool:
        patterns = self.optimizers, self.dtypes, self.cases
        return all(map(fnmatchcase, (f"{entry.library} {entry.name}", dtype, case), patterns))


FINDINGS = [
    Finding(
        "fused_strides",
        "Strides are ignored. If the layouts of parameter, gradient and state differ, the wrong "
        "elements move, and a sliced parameter's step writes to the gaps between its elements.",
        "torch * fused",
        "*",
        "storage/[tcs]*",
    ),
    Finding(
        "fused_sgd_first_overflow",
        "If GradScaler skips the first step, the next one reads a momentum buffer that was "
        "never written.",
        "torch SGD fused",
        "*",
        "events/*overflow",
    ),
    Finding(
        "fused_sgd_late_gradient",
        "With momentum, it raises when one tensor's first gradient comes after another's.",
        "torch SGD fused",
        "*",
        "events/one-gradient-missing",
    ),
    Finding(
        "fused_sgd_16_bits",
        "Only the tail of a 16-bit tensor is updated.",
        "torch SGD fused",
        "*16",
        "*",
    ),
    Finding(
        "adafactor_state_on_load",
        "Its float32 state is rounded to the weights' format on loading; in float16 a small v "
        "becomes 0.",
        "transformers Adafactor",
        "*16",
        "resume/*",
    ),
]


def finding_for(entry: Entry, dtype: str, case: str, on_gpu: bool) -> Finding | None:
    shown_there = (one for one in FINDINGS if ("cuda" if on_gpu else "cpu") in one.devices)
    return next((one for one in shown_there if one.covers(entry, dtype, case)), None)
