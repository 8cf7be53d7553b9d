"""The survey's command and table. Nothing here needs a library to keep a fault."""

import ast
import subprocess
import sys

import pytest
import torch
from processes import environment
from truestep.survey.cells import Cell, Task
from truestep.survey.classes import Exported, exported_by
from truestep.survey.entries import ENTRIES
from truestep.survey.findings import FINDINGS, shown_by_scripts
from truestep.survey.naming import NAMED, WRONG, name_one
from truestep.survey.table import to_markdown


def survey(*arguments, first=()):
    return subprocess.run(
        [sys.executable, "-m", "truestep.survey", *arguments],
        env=environment(*first),
        capture_output=True,
        text=True,
        check=False,
    )


def test_it_writes_the_table_with_versions_and_outlives_a_crash(tmp_path):
    (tmp_path / "lion_pytorch-9.8.dist-info").mkdir()
    (tmp_path / "lion_pytorch-9.8.dist-info/METADATA").write_text(
        "Name: lion-pytorch\nVersion: 9.8\n"
    )
    (tmp_path / "lion_pytorch.py").write_text(
        "import os, numpy\n"
        "def Lion(x, g, state, t, s):\n"
        "    if x.dtype == 'float16': os._exit(1)\n"
        "    m = state.get('m', 0 * g)\n"
        "    x -= s['lr'] * (numpy.sign(m + (1 - s['beta1']) * (g - m)) + s['weight_decay'] * x)\n"
        "    state['m'] = s['beta2'] * m + (1 - s['beta2']) * g\n"
    )
    arguments = ["--library=lion-pytorch", "--dtype=float16", "--dtype=float32"]
    arguments += ["--output", tmp_path / "table.md", "--reports", tmp_path / "reports"]
    assert survey(*arguments, first=[tmp_path]).returncode == 0
    table = (tmp_path / "table.md").read_text()
    assert "## lion-pytorch 9.8" in table
    assert "| crashes (note 1) | pass |" in table
    assert (tmp_path / "reports/lion-pytorch-Lion-float32.txt").read_text().startswith("pass")


def test_a_survey_of_nothing_is_an_error():
    result = survey("--optimizer=Adamant")
    assert (result.returncode, result.stdout) == (2, "")
    assert "nothing was probed" in result.stderr


def test_a_survey_on_a_gpu_that_is_not_there_is_an_error(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = survey("--gpu", "--library=torch")
    assert (result.returncode, result.stdout) == (2, "")
    assert "torch has no GPU to use" in result.stderr


def test_only_a_confirmed_failure_is_called_confirmed():
    [entry] = [one for one in ENTRIES if (one.library, one.name) == ("torch", "Adam fused")]

    def table(case, gpu=None, shown=None):
        data = {"cases": [{"id": case, "failure": "!"}], "diagnosis": "<b>|"}
        return to_markdown(
            [(Task(entry, "float32", bool(gpu)), Cell("fail", "", data))],
            {"torch": "1"},
            gpu,
            shown,
        )

    page = table("storage/sliced-param")
    assert page.index("(../examples/survey/fused_strides.py)") < page.index("**fail** (finding 1)")
    assert "**Not confirmed:**" in table(
        "storage/sliced-param", shown={}
    )  # its script shows nothing
    assert r"**Not confirmed:** formula/given fails. \<b\>\|." in table("formula/given")
    assert "**Not confirmed:**" in table("storage/sliced-param", "NVIDIA H100")  # only on a CPU


@pytest.mark.parametrize("finding", FINDINGS, ids=lambda finding: finding.script)
def test_each_confirmed_failure_has_a_script_without_truestep(root, finding):
    tree = ast.parse((root / f"examples/survey/{finding.script}.py").read_text())
    imports = [ast.unparse(x) for x in ast.walk(tree) if isinstance(x, ast.Import | ast.ImportFrom)]
    assert imports
    assert not any("truestep" in line for line in imports)


def test_the_manuals_table_has_every_optimizer_and_no_unconfirmed_failure(root):
    table = (root / "docs/survey-table.md").read_text()
    assert "Not confirmed" not in table
    for entry in (one for one in ENTRIES if one.runs_on(gpu=False)):
        assert f"| {entry.name} | `{entry.rule}` |" in table


@pytest.mark.parametrize(
    ("body", "is_shown"), [("exit(1)", True), ("exit(0)", False), ("1 / 0", False)]
)
def test_a_script_shows_its_finding_by_exiting_1_and_not_by_raising(tmp_path, body, is_shown):
    of_keras = [one for one in FINDINGS if one.library == "keras"]
    for one in of_keras:
        (tmp_path / f"{one.script}.py").write_text(body)
    assert list(shown_by_scripts(tmp_path, ["keras"], 1)) == of_keras * is_shown


def test_the_manuals_count_of_named_optimizers_meets_its_target(root):
    page = (root / "docs/survey-names.md").read_text()
    named, unnamed = page.count("| named |"), page.count("| not named |")
    assert "**wrong**" not in page
    assert named >= 0.85 * (named + unnamed)


@pytest.mark.bulk
def test_identify_is_held_to_each_classs_own_rule(monkeypatch):
    adamax = Exported("torch", "torch.optim", "Adamax")
    assert adamax in exported_by("torch")
    assert name_one(adamax).outcome == NAMED
    monkeypatch.setattr("torch.optim.Adamax", torch.optim.Adagrad)
    assert name_one(adamax).outcome == WRONG
