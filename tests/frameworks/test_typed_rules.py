"""Optimizers that have no name here, held to their papers' equations in examples/rules."""

from pathlib import Path

import paper_optimizers as papers
import pytest
import torch
import truestep as ts

RULES = Path(__file__).resolve().parents[2] / "examples" / "rules"

RIGHT = {
    "adamod": papers.AdaMod,
    "adanorm": papers.AdaNorm,
    "adopt": papers.Adopt,
    "diffgrad": papers.DiffGrad,
    "madgrad": papers.Madgrad,
}

# The class, the cause's id, and how the line that it gets wrong begins.
SLIPS = {
    "adamod": (papers.AdaModWithBeta2, "formula/wrong-setting", "s = "),
    "adanorm": (papers.AdaNormCorrectingBothMoments, "formula/wrong-name", "v = "),
    "adopt": (papers.AdoptInAdamsOrder, "formula/early-value", "u = "),
    "diffgrad": (papers.DiffGradWithoutAbs, "formula/missing-function", "xi = "),
    "madgrad": (papers.MadgradOneStepAhead, "formula/step-count", "lambda = "),
}


def rule(name):
    return str(RULES / f"{name}.rule")


def assert_names_the_slip(report, name):
    _, cause_id, start = SLIPS[name]
    lines = Path(rule(name)).read_text(encoding="utf-8").splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.startswith(start))
    assert report.verdict == "fail", report
    assert [cause["id"] for cause in report.causes] == [cause_id], report
    assert report.causes[0]["text"].startswith(f"line {number} "), report


@pytest.mark.parametrize("name", RIGHT)
def test_the_papers_optimizer_passes(name):
    ts.probe(RIGHT[name], rule(name)).assert_ok()


@pytest.mark.sliced
@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_fails_at_its_line(name):
    assert_names_the_slip(ts.probe(SLIPS[name][0], rule(name)), name)


def watched(optimizer_class, name):
    torch.manual_seed(0)
    model = torch.nn.Linear(8, 4)
    optimizer = optimizer_class(model.parameters(), lr=1e-2)
    with ts.watch(model, rule=rule(name), every=3) as watch:
        for _ in range(9):
            optimizer.zero_grad()
            model(torch.randn(16, 8)).square().mean().backward()
            optimizer.step()
        return watch.report()


def test_a_watch_takes_a_typed_rule():
    watched(papers.DiffGrad, "diffgrad").assert_ok()
    assert_names_the_slip(watched(papers.DiffGradWithoutAbs, "diffgrad"), "diffgrad")


def recorded(optimizer_class, name, path):
    torch.manual_seed(0)
    x = torch.nn.Parameter(torch.randn(100))
    optimizer = optimizer_class([x])
    with ts.record(path, rule(name)) as trace:
        trace.add(param=x)
        for _ in range(10):
            optimizer.zero_grad()
            (x**4).sum().backward()
            trace.add(grad=x.grad)
            optimizer.step()
            trace.add(param=x)
    return path


def test_a_recorded_run_carries_its_typed_rule(tmp_path):
    ts.check(recorded(papers.AdaMod, "adamod", tmp_path / "right.safetensors")).assert_ok()
    slip = recorded(papers.AdaModWithBeta2, "adamod", tmp_path / "slip.safetensors")
    assert_names_the_slip(ts.check(slip), "adamod")
