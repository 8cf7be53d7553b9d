"""The faults that a script without truestep has confirmed. The scripts are in examples/survey."""

import importlib.metadata
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from truestep.errors import InputError
from truestep.survey.cells import Task


class Finding(NamedTuple):
    script: str
    summary: str
    optimizers: str  # these three are shell patterns
    dtypes: str = "*"
    cases: str = ""  # any number of them; none, if no probe fails for it
    devices: tuple[str, ...] = ("cpu",)  # on which the script has shown it

    @property
    def library(self) -> str:
        return self.optimizers.split()[0]

    def covers(self, task: Task, case: str) -> bool:
        entry, dtype, _ = task
        return (
            fnmatchcase(f"{entry.library} {entry.name}", self.optimizers)
            and fnmatchcase(dtype, self.dtypes)
            and any(fnmatchcase(case, pattern) for pattern in self.cases.split())
        )


FINDINGS = [
    Finding(
        "fused_strides",
        "The fused kernels ignore strides. If the layouts of parameter, gradient and state differ, "
        "the wrong elements move, and a sliced parameter's step writes between its elements.",
        "torch * fused",
        "*",
        "storage/[tcs]*",
    ),
    Finding(
        "fused_sgd_first_overflow",
        "If GradScaler skips the first step, fused SGD next reads a momentum buffer that was "
        "never written.",
        "torch SGD fused",
        "*",
        "events/*overflow",
    ),
    Finding(
        "fused_sgd_late_gradient",
        "With momentum, fused SGD raises when one tensor's first gradient comes after another's.",
        "torch SGD fused",
        "*",
        "events/one-gradient-missing",
    ),
    Finding(
        "fused_sgd_16_bits",
        "Fused SGD updates only the tail of a 16-bit tensor.",
        "torch SGD fused",
        "*16",
        "*",
    ),
    Finding(
        "torch_sparse_adam_view",
        "SparseAdam writes outside a parameter that is a view into a larger buffer, if its "
        "gradient has one entry.",
        "torch SparseAdam",
        "*",
        "[sl]i[zs][et]s/*",
    ),
    Finding(
        "torch_asgd_default_dtype",
        "ASGD rounds its step size to the default dtype, so a default of bfloat16 changes the "
        "steps of float32 weights.",
        "torch ASGD",
        "*",
        "long/default-dtype",
    ),
    Finding(
        "torch_rprop_first_step",
        "Rprop clamps a step size where its documentation leaves it alone, as at the first step.",
        "torch Rprop",
    ),
    Finding(
        "optax_rprop_late",
        "`rprop` returns the update of the step before, so its first step is 0.",
        "optax rprop",
    ),
    Finding(
        "optax_adadelta_default",
        "`adadelta` goes uphill with its default learning rate, None.",
        "optax adadelta",
    ),
    Finding(
        "optax_prodigy_warm_up",
        "`prodigy` and `dadapt_adamw` turn every weight into NaN if lr warms up from 0, or if the "
        "first gradient is 0.",
        "optax prodigy",
    ),
    Finding(
        "optax_adan_equations",
        "`adan` departs from its documented equations: its default look-ahead is 0.08 where the "
        "paper's is 0.92, and its decay multiplies where the paper's divides.",
        "optax adan",
    ),
    Finding(
        "optax_acprop_old_mean",
        "`acprop` measures a gradient's spread from the old mean, and documents the new one.",
        "optax acprop",
    ),
    Finding(
        "optax_ademamix_mu_dtype",
        "`ademamix` keeps its averages in `mu_dtype` only until the first update.",
        "optax ademamix",
    ),
    Finding(
        "keras_schedule_free_on_torch",
        "On the PyTorch back end, ScheduleFreeAdamW recovers its average from the new z, and not "
        "the old one.",
        "keras ScheduleFreeAdamW",
    ),
    Finding(
        "keras_ftrl_l2",
        "Ftrl applies twice the L2 strength that it documents.",
        "keras Ftrl",
    ),
    Finding(
        "keras_nadam_epsilon",
        "Nadam documents an epsilon that meets the uncorrected v, and corrects v first.",
        "keras Nadam",
    ),
    Finding(
        "timm_adabelief_amsgrad",
        "AdaBelief ignores `amsgrad=True` while `rectify` is on, as it is by default.",
        "timm AdaBelief",
    ),
    Finding(
        "timm_madgrad_without_eps",
        "MADGRAD accepts eps=0, but without momentum its first step is then NaN.",
        "timm MADGRAD",
    ),
    Finding(
        "adafactor_state_on_load",
        "Adafactor's float32 state is rounded to the weights' format on loading; in float16 a "
        "small v becomes 0.",
        "transformers Adafactor",
        "*16",
        "resume/*",
    ),
    Finding(
        "optimi_adan_adam_wd",
        "Adan ignores `adam_wd=True`.",
        "torch-optimi Adan",
        "*",
        "options/*adam_wd*",
    ),
    Finding(
        "optimi_first_step_without_gradients",
        "If a group has no gradient at the first step, it is given to Triton, and on a CPU its "
        "next step raises.",
        "torch-optimi *",
        "*",
        "events/first-gradient-missing",
    ),
    Finding(
        "optimi_stable_adamw_on_cpu",
        "Where Triton is installed, StableAdamW cannot step CPU weights with its defaults.",
        "torch-optimi StableAdamW",
    ),
    Finding(
        "optimi_ranger_kahan",
        "On 16-bit weights, Ranger makes part of each Lookahead move twice.",
        "torch-optimi Ranger",
    ),
    Finding(
        "schedulefree_closure_no_gradient",
        "The Closure optimizers move a parameter that has no gradient, in every step.",
        "schedulefree *Closure",
        "*",
        "events/*gradient*-missing all-options/events",
    ),
    Finding(
        "deepspeed_fused_adam_step_count",
        "FusedAdam corrects a whole group by the step count of its last tensor, so unfreezing a "
        "layer changes the others' steps.",
        "deepspeed FusedAdam",
    ),
    Finding(
        "deepspeed_adagrad_gradient",
        "DeepSpeedCPUAdagrad writes its update over the tail of the gradient.",
        "deepspeed DeepSpeedCPUAdagrad",
    ),
]


def finding_for(task: Task, case: str) -> Finding | None:
    device = "cuda" if task.on_gpu else "cpu"
    return next((x for x in FINDINGS if device in x.devices and x.covers(task, case)), None)


def _version_that_shows(finding: Finding, folder: Path) -> str | None:
    try:
        version = importlib.metadata.version(finding.library)
    except importlib.metadata.PackageNotFoundError:
        return None
    command = [sys.executable, str(folder / f"{finding.script}.py")]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    ran = run.returncode in (0, 1) and "Traceback" not in run.stderr
    outcome = "does not run" if not ran else "shown" if run.returncode else "gone"
    print(f"{finding.script}: {outcome}", file=sys.stderr, flush=True)
    return version if outcome == "shown" else None


def shown_by_scripts(folder: Path, libraries: list[str] | None, jobs: int) -> dict[Finding, str]:
    """Those that the installed releases still have, each with its library's version."""
    wanted = [one for one in FINDINGS if libraries is None or one.library in libraries]
    for one in wanted:
        if not (folder / f"{one.script}.py").is_file():
            raise InputError(f"{folder} has no {one.script}.py; give examples/survey")
    with ThreadPoolExecutor(jobs) as pool:
        versions = pool.map(lambda one: _version_that_shows(one, folder), wanted)
        return {one: x for one, x in zip(wanted, versions, strict=True) if x is not None}
