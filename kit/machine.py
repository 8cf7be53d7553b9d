"""Prints what a reader of the report needs to know of the machine."""

import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import truestep


def main() -> None:
    if shutil.which("nvidia-smi"):
        fields = "--query-gpu=name,memory.total,compute_cap,driver_version"
        subprocess.run(["nvidia-smi", fields, "--format=csv"], check=False)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}")
    print(f"truestep {truestep.__version__}, Python {platform.python_version()}")
    installed = {one.name.lower(): one.version for one in importlib.metadata.distributions()}
    print(", ".join(f"{x} {installed[x]}" for x in ("torch", "triton", "jax") if x in installed))


if __name__ == "__main__":
    main()
