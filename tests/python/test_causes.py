"""No stated cause is false, and those that users really have are named."""

import collections

import numpy as np
import pytest
import truestep as ts
from faulty_runs import FAULTS, faulty_case
from reports import causes
from steps import adamw, run


def outcome(seed, folder):
    """A cause is true if it is the planted fault, or a rule that the run follows all the same."""
    case = faulty_case(seed)
    report = ts.check(case.trace, case.rule, evidence=True)
    replay = f"faulty_case({seed}), which plants {case.faults}:\n{report}"
    if report.verdict != "fail":
        assert not report.causes, replay
        return report.verdict
    report.save(folder / "case.safetensors")
    saved = ts.check(folder / "case.safetensors")
    assert (saved.verdict, causes(saved)) == ("fail", causes(report)), replay
    if not report.causes:
        return "unknown, and one fault of the catalogue" if is_simple(case) else "unknown"
    if rule := report.causes[0].get("rule"):
        assert ts.check(case.trace, rule).data["outside"] == 0, replay
    if set(causes(report)) <= case.true_ids:
        return "the planted fault"
    assert rule, replay
    return "another rule that gives the same run"


def is_simple(case):
    return len(case.faults) == 1 and case.true_ids


@pytest.mark.parametrize("cases", [150, pytest.param(2000, marks=pytest.mark.bulk)])
def test_no_stated_cause_is_false(cases, tmp_path):
    counts = collections.Counter(outcome(seed, tmp_path) for seed in range(cases))
    print(*counts.most_common(), sep="\n")
    assert counts["the planted fault"] > counts["unknown"]


@pytest.mark.parametrize("fault", [fault for fault, (_, true) in FAULTS.items() if true])
def test_each_fault_of_the_catalogue_is_named(fault):
    dialect = "torch.sgd" if fault in ("other momentum", "cautious mask") else "torch.adamw"
    case = faulty_case(1, [fault], dialect, steps=12, shows_state=True, size=1e-4)
    report = ts.check(case.trace, case.rule)
    assert report.causes, report
    assert set(causes(report)) <= case.true_ids, report


def test_the_array_that_is_wrong_first_is_named():
    case = faulty_case(1, ["v of the surprise"], "torch.adamw", steps=4, shows_state=True)
    report = ts.check(case.trace, case.rule)
    assert not report.causes
    assert report.evidence[0] == "v and the parameter are wrong from step 1, and m is right"


def test_a_fault_late_in_a_long_run_is_named():
    def wraps(param, grad, state, t, settings):
        adamw(param, grad, state, t if t < 400 else t - 399, settings)

    assert causes(ts.check(run(wraps, steps=420), "torch.adamw")) == ["counter/restarts"]


def test_an_overwritten_gradient_does_not_hide_a_wrong_formula():
    def both(param, grad, state, t, settings):
        adamw(param, grad, state, t + 1, settings)
        grad[...] = 0

    assert causes(ts.probe(both, "torch.adamw")) == ["counter/offset", "gradient/overwritten"]


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:divide by zero")
def test_nan_at_an_lr_of_zero_is_not_blamed_on_eps():
    def divides_by_lr(param, grad, state, t, settings):
        lr = np.float32(settings["lr"])
        adamw(param, grad, state, t, settings)
        param[grad == 0] *= lr / lr

    assert causes(ts.probe(divides_by_lr, "torch.adamw")) == ["arithmetic/nan-at-zero-lr"]


@pytest.mark.parametrize("profile", ["", "compute=float32"])
def test_a_kahan_sum_under_decay_is_not_taken_for_truncation(profile):
    def compensated(param, grad, state, t, settings):
        move = np.zeros_like(param)
        adamw(move, grad, state, t, settings)
        move += state.get("residual", 0) - settings["lr"] * settings["weight_decay"] * param
        state["residual"] = move - ((param + move) - param)
        param += move

    report = ts.probe(compensated, f"torch.adamw {profile}")
    assert (report.verdict, report.causes) == ("fail" if profile else "inconclusive", [])


def sgd_scaled_by(factors):
    def step(param, grad, state, t, settings):
        param -= np.float32(0.1 * factors[t - 1]) * grad

    return run(step)


@pytest.mark.parametrize("factor", [0.1, 2])
def test_one_value_of_a_setting_confirms_no_function_of_it(factor):
    (cause,) = ts.check(sgd_scaled_by([factor] * 12), "torch.sgd lr=0.1").causes
    assert cause["text"] == f"lr acts as {0.1 * factor:g}, not 0.1"


def test_a_pass_with_hazards_says_so_in_its_first_line():
    trace = run()
    trace["grad"][-1, 0, 0] = np.inf
    report = ts.check(trace, "torch.adamw")
    assert report.verdict == "pass"
    assert "1 hazard (not finite)" in str(report).splitlines()[0]


@pytest.mark.parametrize("name", ["betas", "b1", "epsilon", "learning_rate"])
def test_an_array_that_looks_like_a_setting_is_refused(name):
    with pytest.raises(ts.InputError, match="looks like a setting"):
        ts.check(run() | {name: (0.8, 0.9) if name == "betas" else 0.5}, "torch.adamw")


def uncorrected_root(param, grad, state, t, settings):
    s = settings
    grad = -grad if s.get("maximize") else grad
    m = state["m"] = s["beta1"] * state.get("m", 0) + (1 - s["beta1"]) * grad
    v = state["v"] = s["beta2"] * state.get("v", 0) + (1 - s["beta2"]) * grad * grad
    if s.get("amsgrad"):
        v = state["vmax"] = np.maximum(state.get("vmax", 0), v)
    h = np.sqrt(v) / (1 - s["beta2"] ** t) + s["eps"]
    param -= s["lr"] * (m / (1 - s["beta1"] ** t) / h + s["weight_decay"] * param)


def test_a_slip_in_a_line_of_a_rule_on_the_axes_is_named_and_quoted(tmp_path):
    report = ts.probe(uncorrected_root, "torch.adamw")
    assert causes(report) == ["formula/root"]
    assert "`sqrt(v) / c2`" in report.causes[0]["text"]
    report.save(tmp_path / "case.safetensors")
    assert causes(ts.check(tmp_path / "case.safetensors")) == ["formula/root"]
    assert causes(ts.check(run(uncorrected_root), "torch.adamw")) == ["formula/root"]


def test_a_slip_is_no_cause_while_another_fault_is_left():
    def both(param, grad, state, t, settings):
        uncorrected_root(param, grad, state, t, settings)
        if param.size == 100:
            param[-1] += 1

    assert "formula/root" not in causes(ts.probe(both, "torch.adamw"))


@pytest.mark.parametrize("name", ["m", "hidden"])
def test_a_lion_that_updates_its_momentum_first_is_named(name):
    def early(param, grad, state, t, settings):
        s = settings
        m = state[name] = s["beta2"] * state.get(name, 0) + (1 - s["beta2"]) * grad
        sign = np.sign(s["beta1"] * m + (1 - s["beta1"]) * grad)
        param -= s["lr"] * (sign + s["weight_decay"] * param)

    assert causes(ts.probe(early, "optax.lion")) == ["formula/early-value"]
