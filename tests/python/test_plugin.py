import os
import subprocess
import sys

import truestep as ts

USERS_TESTS = """
import pytest
from steps import adamw, counts_from_two

@pytest.mark.parametrize("step", [adamw, counts_from_two])
def test_mine(assert_conforms, step):
    assert_conforms(step, "torch.adamw")

def test_too_little(assert_conforms):
    assert_conforms(adamw, "torch.adamw", only="formula")
"""


def test_the_fixture_fails_with_the_report_and_keeps_the_evidence(root, tmp_path):
    (tmp_path / "test_mine.py").write_text(USERS_TESTS)
    paths = ":".join(
        str(root / folder) for folder in ("python", "build/dev/python", "tests/python")
    )
    flags = ["-p", "truestep.pytest_plugin", "--truestep-seed=5", "--truestep-reports=out"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *flags],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=False,
    )
    for words in "2 failed, 1 passed", "counter", "is inconclusive", "with --truestep-seed 5":
        assert words in result.stdout
    assert len(list(tmp_path.glob("out/*.html"))) == 3
    [case] = tmp_path.glob("out/*.safetensors")
    assert ts.check(case).verdict == "fail"
