"""The causes of a watch explain every window that fails, or are not stated."""

import json

import pytest
import torch
from reports import causes
from truestep import watch
from watched_job import ADAM, adamw, network, train

KERNEL = ADAM.adam


def honest(*arguments, **options):
    KERNEL(*arguments, **options)


def coupled(*arguments, **options):
    KERNEL(*arguments, **options | {"decoupled_weight_decay": False})


def ascends(*arguments, **options):
    KERNEL(*arguments, **options | {"maximize": True})


def other_eps(*arguments, **options):
    KERNEL(*arguments, **options | {"eps": 1e-3})


def erratic(params, *arguments, **options):
    KERNEL(params, *arguments, **options)
    for param in params:
        param.add_(torch.randn_like(param), alpha=1e-3)


@pytest.fixture
def watched(monkeypatch):
    def run(*kernels, rule=None):
        """A window of each kernel. None stands for losing the state."""
        model = network()
        optimizer = adamw(model, weight_decay=0.1)
        with watch(model, every=3, rule=rule) as w:
            for kernel in kernels:
                if kernel is None:
                    optimizer.state.clear()
                    continue
                monkeypatch.setattr(ADAM, "adam", kernel)
                train(model, optimizer, 3)
        report = w.report()
        assert json.loads(json.dumps(report.data)) == report.data
        return report

    return run


def test_a_pass_has_none(watched):
    report = watched(honest)
    assert (report.verdict, report.causes, report.evidence) == ("pass", [], [])


@pytest.mark.parametrize(
    ("kernel", "named"), [(coupled, "formula/decay"), (ascends, "formula/direction")]
)
def test_a_causes_rule_leaves_nothing_outside(watched, kernel, named):
    (cause,) = watched(kernel, kernel).causes
    assert cause["id"] == named
    assert watched(kernel, kernel, rule=cause["rule"]).data["outside"] == 0


@pytest.mark.parametrize("kernels", [(honest, coupled), (other_eps, other_eps)])
def test_no_rule_is_given_that_other_windows_or_the_groups_would_contradict(watched, kernels):
    report = watched(*kernels)
    (cause,) = report.causes
    assert "rule" not in cause
    (in_one_window,) = report.data["findings"][0]["oracle"]["causes"]
    assert watched(*kernels, rule=in_one_window["rule"]).data["outside"] > 0


@pytest.mark.parametrize("later", [erratic, ascends])
def test_a_cause_that_a_later_window_does_not_bear_out_is_only_evidence(watched, later):
    (cause,) = watched(coupled).causes
    report = watched(coupled, later)
    assert (report.verdict, report.causes) == ("fail", [])
    assert "unknown" in report.data["reason"]
    assert cause["text"] not in report.data["diagnosis"]
    assert any(cause["text"] in line for line in report.evidence)


def test_lost_state_and_a_wrong_formula_are_both_given_or_neither_is(watched):
    assert causes(watched(coupled, None, coupled)) == [
        "state/not-loaded",
        *causes(watched(coupled)),
    ]
    report = watched(honest, None, erratic)
    assert (report.verdict, report.causes) == ("fail", [])
    assert "state/not-loaded" in [finding["id"] for finding in report.data["findings"]]


def test_float32_scalars_under_float64_are_asked_for_and_then_pass(monkeypatch):
    def rounds_its_scalars(*arguments, **options):
        rounded = {key: torch.tensor(options[key]).item() for key in ("lr", "beta1", "beta2")}
        KERNEL(*arguments, **options | rounded)

    def report_of(rule):
        model = network().double()
        with watch(model, rule=rule) as w:
            train(model, adamw(model), 3)
        return w.report()

    monkeypatch.setattr(ADAM, "adam", rounds_its_scalars)
    report = report_of(None)
    assert (report.verdict, report.causes) == ("inconclusive", [])
    assert "scalars=float32" in report.data["diagnosis"]
    report_of("torch.adamw scalars=float32").assert_ok()
