"""The benchmark's plumbing. No time is judged here."""

import subprocess
import sys
from xml.etree import ElementTree


def compare(root, *arguments):
    command = sys.executable, root / "bench/compare.py", "--build", root / "build/dev", *arguments
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_one_round_gives_a_row_and_a_chart(root, tmp_path):
    chart = tmp_path / "speed.svg"
    result = compare(root, "--only", "32K", "--rounds", "1", "--threads", "1", "--chart", chart)
    assert result.returncode == 0, result.stderr
    (row,) = (line for line in result.stdout.splitlines() if line.startswith("| AdamW, 32K |"))
    _, ours, pytorch, _, optax, copy = (cell.strip() for cell in row.strip("|").split("|"))
    assert min(map(float, (ours, pytorch, optax, copy))) > 0
    assert {"AdamW, 32K", pytorch, optax} <= set(ElementTree.parse(chart).getroot().itertext())


def test_a_chart_that_cannot_be_written_is_refused_before_anything_is_timed(root, tmp_path):
    result = compare(root, "--chart", tmp_path / "missing/speed.svg")
    assert (result.returncode, result.stdout) == (2, "")
    assert "a folder that exists" in result.stderr
