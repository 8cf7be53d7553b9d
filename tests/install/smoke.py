"""Tries an installed truestep with nothing but NumPy: python tests/install/smoke.py"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def tutorial():
    return "\n".join([*python_blocks(ROOT / "docs/tutorial.md"), "test_adam()"])


def report_of(code, *arguments):
    result = subprocess.run(
        ["truestep", arguments[0], "--json", *arguments[1:]], capture_output=True
    )
    assert result.returncode == code, (arguments, result)
    return json.loads(result.stdout)


def try_the_command(folder):
    import numpy as np

    traces = ROOT / "examples/traces"
    report_of(0, "check", traces / "torch-adamw.safetensors", "--rule=torch.adamw lr=1e-3")
    wrong = report_of(1, "check", traces / "keras-adam.safetensors", "--rule=torch.adam lr=1e-3")
    assert "formula/eps-scale" in [cause["id"] for cause in wrong["causes"]]

    probe = "probe", "--rule=torch.adamw"
    report_of(0, *probe, "--builtin=cpu", f"--html={folder}/report.html")
    assert (folder / "report.html").stat().st_size
    report_of(0, *probe, "--", sys.executable, ROOT / "examples/adamw.py")
    crashed = report_of(1, *probe, "--", sys.executable, "-c", "import os; input(); os.abort()")
    assert [cause["id"].partition("/")[0] for cause in crashed["causes"]] == ["crash"]
    report_of(2, *probe, "--", folder / "absent")

    run = {"param": np.float32([[1, 2], [0.5, 1]]), "grad": np.float32([[1, 2]])}
    np.savez_compressed(folder / "run.npz", **run)
    report_of(0, "check", folder / "run.npz", "--rule=torch.sgd lr=0.5")
    report_of(0, "reproduce", "reddi-1")


def try_the_extensions():
    import truestep
    from _truestep import kernels

    kernels.Kernel("torch.adamw", 0, 1, False)
    for raising in (
        lambda: kernels.Kernel("no.such", 0, 1, False),
        lambda: truestep.probe("cpu", "no.such"),
    ):
        try:
            raising()
        except truestep.InputError:
            continue
        raise AssertionError("an unknown rule was taken")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tutorial.py").write_text(tutorial())
        subprocess.run([sys.executable, "tutorial.py"], cwd=folder, check=True)
        try_the_command(Path(folder))
    try_the_extensions()
    print(f"The tutorial, the command and the extensions work on Python {sys.version.split()[0]}.")
