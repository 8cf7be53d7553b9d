"""The time and memory of `truestep check` at ten times the steps: scaling.py COMMAND."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import numpy.typing as npt
from safetensors.numpy import save_file

Trace = dict[str, npt.NDArray[np.float32]]
LR = 0.01
STEPS = 200, 2000
# A child's peak starts at its parent's size, so a small process starts the command.
MEASURE = (
    "import os, sys; _, status, used = os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0);"
    "print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


def sgd(steps: int, size: int) -> Trace:
    grad = np.random.default_rng(0).standard_normal((steps, size), np.float32)
    moves = np.vstack([np.ones((1, size), np.float32), np.float32(-LR) * grad])
    return {"param": np.cumsum(moves, axis=0), "grad": grad}


def write_csv(path: Path, trace: Trace) -> None:
    step, index = np.indices(trace["grad"].shape)
    columns = step + 1, index, trace["param"][:-1], trace["grad"], trace["param"][1:]
    table = np.column_stack([column.ravel() for column in columns])
    np.savetxt(path, table, "%.9g", header="step index param grad new_param")


def write_fortran(path: Path, trace: Trace) -> None:
    np.savez(path, param=np.asfortranarray(trace["param"]), grad=np.asfortranarray(trace["grad"]))


WRITERS: dict[str, tuple[int, Callable[[Path, Trace], None]]] = {
    "a.safetensors": (16384, lambda path, trace: save_file(trace, path)),
    "fortran.npz": (16384, write_fortran),
    "a.csv": (1024, write_csv),
}


def measured(path: Path, lr: float) -> str:
    check = sys.argv[1], "check", str(path), "--rule", f"paper.sgd lr={lr}"
    output = subprocess.check_output([sys.executable, "-SIc", MEASURE, *check], text=True)
    code, seconds, kibibytes = output.splitlines()[-1].split()
    return f"exit {code}, {float(seconds):.2f} s, {int(kibibytes) / 1024:.0f} MiB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, write) in WRITERS.items():
            for steps in STEPS:
                file = Path(folder, name)
                write(file, sgd(steps, size))
                print(f"{name}, {steps} steps: {measured(file, LR)}; {measured(file, 2 * LR)}")
