"""An option is covered only where its effect shows, and its own code path gets the hard inputs."""

import numpy as np
import pytest
import truestep as ts

BOUNDED = ts.formula("""
    settings lr=1e-3 beta2=0.999 eps=1e-8 final_lr=0.1
    options keeps_top=false
    state v=0 top=0
    v = beta2 * v + (1 - beta2) * g^2
    top = max(top, v)
    h = sqrt(where(keeps_top, top, v)) + eps
    x = x - clamp(lr / h, final_lr / 2, final_lr * 2) * g
""")


def bounded(has_the_option):
    def step(param, grad, state, t, s):
        v = state["own v"] = s["beta2"] * state.get("own v", 0) + (1 - s["beta2"]) * grad * grad
        top = state["own top"] = np.maximum(state.get("own top", 0), v)
        h = np.sqrt(top if has_the_option and s["keeps_top"] else v) + s["eps"]
        param -= np.clip(s["lr"] / h, s["final_lr"] / 2, s["final_lr"] * 2) * grad

    return step


def sgd(fault=lambda param, direction: None):
    """The fault is in the path that only weight decay takes."""

    def step(param, grad, state, t, s):
        direction = (-grad if s["maximize"] else grad) + s["weight_decay"] * param
        if s["weight_decay"]:
            fault(param, direction)
        param -= s["lr"] * direction

    return step


def passed(report):
    return {case["id"] for case in report.data["cases"] if case["checked"] and not case["outside"]}


def test_an_option_that_is_ignored_behind_a_clamp_fails():
    assert ts.probe(bounded(False), BOUNDED, only="options").verdict == "fail"
    right = ts.probe(bounded(True), BOUNDED, only="options")
    assert "options/keeps_top" in passed(right)


def floored(floor):
    rule = "settings lr=1e-3 eps=1e-8 floor=0\nx = x - max(lr / (abs(g) + eps), {}) * g"

    def forgets_the_floor(param, grad, state, t, s):
        param -= s["lr"] / (np.abs(grad) + s["eps"]) * grad

    return ts.probe(forgets_the_floor, ts.formula(rule.format(floor)))


def test_a_floor_that_only_steep_gradients_reach():
    assert floored("floor * lr / 100").data["first_failure"] == "options/floor"


def test_a_fault_that_needs_an_option_and_a_size_is_found():
    def stops_at_a_block(param, direction):
        direction.reshape(-1)[65536:] = 0

    report = ts.probe(sgd(stops_at_a_block), "torch.sgd")
    assert report.data["first_failure"] == "all-options/sizes"
    assert "65,603, and weight_decay is set:" in " ".join(str(report).split())
    assert ts.probe(sgd(stops_at_a_block), "torch.sgd", only="all-options/sizes").verdict == "fail"
    right = ts.probe(sgd(), "torch.sgd")
    assert right.ok
    assert "all-options/sizes" in passed(right)


@pytest.mark.parametrize("only", ["all-options", "all-options/sizes"])
def test_a_subject_without_options_is_not_held_to_them(only):
    def plain(param, grad, state, t, s):
        param -= s["lr"] * grad

    report = ts.probe(plain, "torch.sgd", only=only)
    assert (report.verdict, report.data["cases"]) == ("inconclusive", [])
    assert "no option was seen to be followed" in " ".join(report.details.split())


@pytest.mark.parametrize(("limit", "verdict"), [(5, "pass"), (np.inf, "fail")])
def test_a_clamp_that_only_an_option_reaches(limit, verdict):
    rule = ts.formula("settings lr=0.1 decay=0\nx = x - lr * (g + clamp(decay * x, -5, 5))")

    def step(param, grad, state, t, settings):
        param -= settings["lr"] * (grad + np.clip(settings["decay"] * param, -limit, limit))

    assert ts.probe(step, rule).verdict == verdict


def test_a_cause_does_not_say_that_state_is_written_which_stands_still():
    def step(param, grad, state, t, settings):
        state["v"] = settings["beta2"] * state.get("v", 0) + (1 - settings["beta2"]) * grad**2
        state["top"] = np.zeros_like(param)
        param -= settings["lr"] * grad / (np.sqrt(state["v"]) + settings["eps"])

    rule = ts.formula("""
        settings lr=1e-3 beta2=0.999 eps=1e-8
        state v=0 top=0
        v = beta2 * v + (1 - beta2) * g^2
        top = max(top, v)
        x = x - lr * g / (sqrt(top) + eps)
    """)
    report = ts.probe(step, rule, state=True, only="formula")
    assert [cause["id"] for cause in report.causes] == ["state/never-written"], report
    assert "also fits" not in str(report)
