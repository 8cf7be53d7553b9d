"""Every Python block of every page runs as it is written, and its result is checked."""

import ast
import re
import shlex
import subprocess
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import pytest
import torch
import truestep as ts
from planted_kernels import EDITS, is_part_of
from watched_job import adamw, started, totals, train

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


def is_quoted_in(page, printed):
    """Whether a text block of the page is how this begins, but for numbers that a libm may move."""
    blocks = [
        code for *_, kind, code in FENCED.findall((ROOT / page).read_text()) if kind == "text"
    ]
    printed, *blocks = (re.sub(r"\d[\d,.e-]*", "0", text) for text in (printed, *blocks))
    return any(printed.startswith(quoted) for quoted in blocks)


@block("README.md", 1)
def test_the_first_report(code, capsys):
    run(code)
    assert is_quoted_in("README.md", capsys.readouterr().out)


TUTORIAL = [block("docs/tutorial.md", k).args[1][0] for k in range(1, 5)]


def test_the_tutorial(capsys):
    wrong, probing, mended, pinned = TUTORIAL
    names, _ = run(wrong + probing + pinned, __name__="__main__")
    assert [cause["id"] for cause in names["report"].causes] == ["formula/eps"]
    assert is_quoted_in("docs/tutorial.md", capsys.readouterr().out)
    assert Path("adam.html").exists()
    with pytest.raises(AssertionError):
        names["test_adam"]()
    names, _ = run(wrong + mended + pinned)
    assert is_quoted_in("docs/tutorial.md", capsys.readouterr().out)
    names["test_adam"]()


def test_the_report_that_the_page_on_reports_reads():
    report = ts.check(ROOT / "examples/traces/keras-adam.safetensors", "torch.adam lr=1e-3")
    assert is_quoted_in("docs/reports.md", report.text)


@block("docs/compare.md", 1)
def test_porting_a_live_optimizer(code):
    names, _ = run(code)
    ported = {}
    exec(names["found"].setup, ported)
    assert callable(ported["optimizer"].update)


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
    assert "pass in float64" in report.read_text()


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
def test_the_trainers_callback(code):
    from trainer_jobs import hf_trainer

    usual = hf_trainer("out", [])
    usual.train()
    given = {"model": usual.model, "args": usual.args, "data": usual.train_dataset}
    usual.args.max_steps += 3
    names, _ = run(code, Trainer=type(usual), **given)
    assert totals(names["watch"].report())["resumes"] == 1


@block("docs/watch.md", 2)
def test_lightnings_callback(code):
    from trainer_jobs import Module, fit, lightning_trainer, loader

    fit(Path(), [], 4).rename("last.ckpt")
    given = {"module": Module(), "loader": loader()}
    names, _ = run(code, Trainer=lambda callbacks: lightning_trainer(".", callbacks, 8), **given)
    assert totals(names["watch"].report())["resumes"] == 1


@block("docs/watch.md", 3)
def test_watching(code, capsys):
    model, optimizer = started()
    names, _ = run(code, lambda: train(model, optimizer, 3), truestep=ts, model=model)
    names["w"].close()
    assert capsys.readouterr().out.startswith("pass ")


@block("docs/watch.md", 4)
@pytest.mark.parametrize(("is_loaded", "verdict"), [(True, "pass"), (False, "fail")])
def test_a_resume_in_a_fresh_process(code, is_loaded, verdict):
    model, optimizer = started(4)
    with ts.watch(model) as w:
        given = {"w": w, "model": model, "optimizer": optimizer, "step": 4, "checkpoint": {}}
        names, _ = run(code, truestep=ts, **given)
    with names["w"] as w:
        train(model, optimizer if is_loaded else adamw(model), 3)
    assert w.report().verdict == verdict


@block("docs/kernel-guide.md", 1)
def test_the_kernel_is_the_examples(code):
    assert is_part_of("Triton", code)


@block("docs/kernel-guide.md", 2)
def test_the_wrapper_is_the_examples(code):
    assert is_part_of("Triton", code)


@pytest.mark.bulk
@block("docs/kernel-guide.md", 3)
def test_the_triton_kernel_passes(code, triton_adamw):
    names, _ = run(code, truestep=ts, TritonAdamW=triton_adamw())
    names["report"].assert_ok()


@block("docs/kernel-guide.md", 4)
def test_a_bug_in_the_triton_kernel(code, triton_adamw, capsys):
    run(code, truestep=ts, TritonAdamW=triton_adamw(EDITS["Triton"][0]))
    assert capsys.readouterr().out == code.rpartition("  # ")[2]


@block("docs/kernel-guide.md", 5)
def test_the_probe_on_a_gpu_is_the_examples(code):
    assert is_part_of("Triton", code)


@block("docs/traces.md", 1)
def test_a_trace_from_numpy(code, truestep):
    run(code)
    command = re.search(r"truestep (check .*)", (ROOT / "docs/traces.md").read_text())[1]
    assert truestep.json(*shlex.split(command))["verdict"] == "pass"


@block("docs/vectors.md", 1)
def test_stepping_the_vectors(code, truestep):
    truestep("vectors", "--rule", "torch.adamw", "--dtype", "float32", "-o", "vectors.safetensors")
    run(code)
    report = truestep.check("vectors.safetensors", None, "--outputs", "results.npz")
    assert report["verdict"] == "pass"
    with pytest.raises(AssertionError):
        run(code.replace("+ eps", "+ 2 * eps"))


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
