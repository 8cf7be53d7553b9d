"""Every Python block of every page runs as it is written, and its result is checked."""

import ast
import html
import re
import subprocess
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import pytest
import torch
import truestep as ts
from watched_job import adamw, network, started, train

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^( *)(`{3,}|~{3,}) *(\w*).*\n((?s:.*?))^ *\2", re.MULTILINE)
TESTED = []


def blocks_in(page):
    """With the blocks that are plainly Python, and do not say so."""
    return [
        re.sub(f"(?m)^{indent}", "", code)
        for indent, _, language, code in FENCED.findall((ROOT / page).read_text())
        if language.lower().startswith("py")
        or (not language and re.search(r"import truestep|\btruestep\.[\w.]+\(", code))
    ]


def block(page, number):
    """Gives a test the page's Python block of that number, from 1, as `code`."""
    TESTED.append((page, number))
    code = "".join(blocks_in(page)[number - 1 : number])
    return pytest.mark.parametrize("code", [code], ids=[f"{page}-{number}"])


def run(code, at_the_dots=None, **names):
    """Returns the names after the block, and the values of its bare expressions."""
    values = []
    for statement in ast.parse(code).body:
        if not isinstance(statement, ast.Expr):
            exec(compile(ast.Module([statement], []), "<page>", "exec"), names)
        elif (value := eval(ast.unparse(statement), names)) is ...:
            at_the_dots()
        else:
            values.append(value)
    return names, values


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


def test_every_block_has_a_test_here():
    listing = "git", "ls-files", "--cached", "--others", "--exclude-standard", "*.md"
    pages = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    found = [(page, k + 1) for page in pages for k in range(len(blocks_in(page)))]
    assert Counter(found) == Counter(TESTED)


@block("README.md", 1)
def test_a_step_function(code, capsys):
    run(code)
    assert "eps is added after bias correction" in capsys.readouterr().out


@block("README.md", 2)
def test_the_tour_of_real_optimizers(code):
    x = torch.nn.Parameter(torch.randn(50))
    optimizer, params, grads = torch.optim.AdamW([x]), [x.detach().clone()], torch.randn(5, 50)
    for grad in grads:
        x.grad = grad
        optimizer.step()
        params.append(x.detach().clone())
    model = network()
    names, (probed, checked) = run(
        code, truestep=ts, torch=torch, params=params, grads=grads, model=model
    )
    # PyTorch's fused step ignores strides, and no test needs it to keep that fault.
    cases = probed.data["cases"]
    assert "events/overflow" in [case["id"] for case in cases]  # only the fused step has it
    assert all(case["id"].startswith("storage/") for case in cases if "failure" in case)
    checked.assert_ok()
    assert isinstance(names["optimizer"], ts.optim.AdamW)
    with names["watch"] as watch:
        train(model, names["optimizer"], 3)
    watch.report().assert_ok()


@block("docs/python.md", 1)
def test_probe_and_identify(code, capsys):
    run(code)
    printed = capsys.readouterr().out
    # A part of a probe cannot pass.
    assert re.findall(r"(?m)^(pass|fail|inconclusive) ", printed) == ["pass", "inconclusive"]
    assert printed.splitlines()[-1].startswith("torch.rmsprop lr=1e-2 ")


@block("docs/python.md", 2)
def test_the_pytest_fixture(code):
    Path("test_from_the_page.py").write_text(code)
    flags = "-p", "truestep.pytest_plugin", "--truestep-reports=reports", "--capture=no"
    assert pytest.main([*flags, "test_from_the_page.py"]) == pytest.ExitCode.OK
    [report] = Path("reports").iterdir()
    assert "== float64\npass" in html.unescape(report.read_text())


@block("docs/python.md", 3)
def test_recording(code, truestep):
    run(code)
    report = truestep.check("run.safetensors")
    assert (report["verdict"], report["steps"]) == ("pass", 20)


@block("docs/python.md", 4)
def test_the_reference(code, capsys):
    names, _ = run(code)
    # Adam's first step is lr g / (|g| + eps).
    eps = Fraction("1e-8")
    expected = [Fraction("0.1") - 1 / (1 + 2 * eps), 2 + 1 / (1 + eps)]
    with localcontext(prec=50):
        digits = [Decimal(x.numerator) / x.denominator for x in expected]
    assert [*map(Decimal, names["exact"].digits())] == digits
    assert names["x"].tolist() == [*map(float, expected)]
    assert str(names["exact"].digits()) in capsys.readouterr().out


@block("docs/optim.md", 1)
def test_a_step_of_our_adamw(code, capsys):
    names, _ = run(code)
    assert capsys.readouterr().out.startswith(re.search(r"# (.*)\.\.\.", code)[1])
    assert [state["step"] for state in names["optimizer"].state.values()] == [1, 1]


@block("docs/watch.md", 1)
def test_watching(code, capsys):
    model, optimizer = started()
    names, _ = run(code, lambda: train(model, optimizer, 3), truestep=ts, model=model)
    names["w"].close()
    assert capsys.readouterr().out.startswith("pass ")


@block("docs/watch.md", 2)
@pytest.mark.parametrize(("is_loaded", "reason"), [(True, "every sampled"), (False, "not loaded")])
def test_a_resume_in_a_fresh_process(code, is_loaded, reason):
    model, loaded = started(4)
    names, _ = run(code, truestep=ts, model=model, checkpoint={"step": 4})
    with names["w"] as w:
        train(model, loaded if is_loaded else adamw(model), 3)
    assert reason in w.report().data["reason"]


@block("docs/formulas.md", 1)
def test_a_typed_rule(code, capsys):
    run(code)
    assert code.rpartition("  # ")[2].strip() in capsys.readouterr().out


@block("docs/library.md", 1)
def test_an_optax_chain_with_clipping_a_warm_up_and_a_mask(code, capsys):
    run(code)
    assert capsys.readouterr().out == "pass\n"


@block("docs/ci.md", 1)
def test_the_step_function_of_the_ci_recipe(code):
    ts.probe(run(code)[0]["step"], "torch.sgd").assert_ok()


@block("docs/muon.md", 1)
def test_muon(code, capsys):
    run(code)
    printed = capsys.readouterr().out
    assert (printed.startswith("pass"), "line for scale" in printed) == (True, True)
