"""What docs/kernel-guide.md says of the CUDA example, as the CPU runs it."""

import json
import re
import shutil
import subprocess

import pytest
from planted_kernels import GUIDE, bugs_in, build_command, edited, is_part_of
from reports import causes


@pytest.fixture
def probe(truestep, root, tmp_path):
    def after(edits, *arguments):
        (tmp_path / "oracle").symlink_to(root / "oracle")
        shutil.copytree(root / "examples/cuda", tmp_path / "examples/cuda")
        (tmp_path / "examples/cuda/adamw.cu").write_text(edited("CUDA", edits))
        subprocess.run(build_command("c++"), cwd=tmp_path, check=True)
        command = "probe", "--rule", "torch.adamw", "--library", "mine.so", "--json"
        return json.loads(truestep(*command, *arguments, cwd=tmp_path).stdout)

    return after


def test_the_example_passes(probe):
    assert probe({})["verdict"] == "pass"


@pytest.mark.parametrize(("edits", "family", "cause"), bugs_in("CUDA"))
def test_a_bug_has_the_cause_in_the_table(probe, edits, family, cause):
    assert causes(probe(edits, "--only", family)) == [cause]


def test_the_guide_quotes_the_example():
    blocks = re.findall(r"```cpp\n(.*?)```", GUIDE, re.DOTALL)
    assert blocks
    assert all(is_part_of("CUDA", block) for block in blocks)
