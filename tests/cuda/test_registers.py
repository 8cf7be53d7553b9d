"""What ptxas makes of the kernels. With 64 registers, half of a multiprocessor's warps fit."""

import re
import subprocess
from pathlib import Path

import pytest

MOST_REGISTERS = 64


def too_large(nvcc, ptx, architecture, folder):
    """The kernels of one form that have more registers, or that spill."""
    (folder / "gpu.ptx").write_text(ptx)
    command = Path(nvcc).with_name("ptxas"), "-v", f"-arch=sm_{architecture}", "gpu.ptx"
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    uses = re.findall(
        r"for \w*update_form_kernelILm(\d+)E.*\n.* (\d+) bytes spill stores.*\n.*Used (\d+) reg",
        said,
    )
    assert len(uses) == ptx.count(".entry _ZN8truestep4fast4cuda18update_form_kernel") > 0
    return [form for form, spilled, used in uses if int(spilled) or int(used) > MOST_REGISTERS]


def ptx_for(root, architecture):
    (file,) = root.glob(f"build/dev/tests/fast/CMakeFiles/ptx_{architecture}.dir/**/*.ptx")
    return file.read_text()


@pytest.mark.parametrize("architecture", [75, 80, 90, 100])
def test_each_compiled_form_fits(root, nvcc, tmp_path, architecture):
    assert too_large(nvcc, ptx_for(root, architecture), architecture, tmp_path) == []


@pytest.mark.parametrize("blocks", [1, 8])
def test_a_launch_bound_that_allows_more_or_forces_a_spill_is_caught(root, nvcc, tmp_path, blocks):
    ptx = re.sub(r"\.minnctapersm \d+", f".minnctapersm {blocks}", ptx_for(root, 90))
    assert too_large(nvcc, ptx, 90, tmp_path) != []
