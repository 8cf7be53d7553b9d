"""Faults that shipped in public optimizers, planted in NumPy and held to the library's rules."""

import numpy as np
import pytest
import truestep as ts


def average(state, name, beta, fresh):
    state[name] = beta * state.get(name, 0) + (1 - beta) * fresh
    return state[name]


def nadam(faulty):
    def step(x, g, state, t, s):
        g = -g if s["maximize"] else g
        if s["decoupled_weight_decay"]:
            x *= 1 - s["lr"] * s["weight_decay"]
        else:
            g = g + s["weight_decay"] * x
        m, v = average(state, "m", s["beta1"], g), average(state, "v", s["beta2"], g * g)
        h = np.sqrt(v / (1 - s["beta2"] ** t)) + s["eps"]
        mu, following = (
            s["beta1"] * (1 - 0.5 * 0.96 ** (k * s["momentum_decay"])) for k in (t, t + 1)
        )
        product = state["product"] = state.get("product", 1) * mu
        ahead = product * mu * following if faulty else product * following
        x -= s["lr"] * (1 - mu) / (1 - product) * g / h
        x -= s["lr"] * following / (1 - ahead) * m / h

    return step


def adadelta(faulty):
    def step(x, g, state, t, s):
        g, rho = g + s["weight_decay"] * x, s["rho"]
        old = state.get("v", 0)
        v = state["v"] = (rho * old + (1 - rho)) * g**2 if faulty else rho * old + (1 - rho) * g**2
        move = np.sqrt(state.get("u", 0 * g) + s["eps"]) / np.sqrt(v + s["eps"]) * g
        average(state, "u", rho, move**2)
        x -= s["lr"] * move

    return step


def lamb(faulty):
    def step(x, g, state, t, s):
        g = g + s["weight_decay"] * x if faulty else g
        m, v = average(state, "m", s["beta1"], g), average(state, "v", s["beta2"], g * g)
        h = np.sqrt(v / (1 - s["beta2"] ** t) + s["eps_root"]) + s["eps"]
        d = m / (1 - s["beta1"] ** t) / h + (0 if faulty else s["weight_decay"] * x)
        weights, length = np.linalg.norm(x), np.linalg.norm(d)
        x -= s["lr"] * (weights / length if weights > 0 and length > 0 else 1) * d

    return step


def ademamix(skipped):
    def make(faulty):
        def step(x, g, state, t, s):
            alpha, beta = s["alpha"], s["beta3"]
            if t < s["t_alpha"] and not (faulty and "alpha" in skipped):
                alpha *= t / s["t_alpha"]
            if t < s["t_beta3"] and not (faulty and "beta3" in skipped):
                first, last, share = np.log(s["beta1"]), np.log(beta), t / s["t_beta3"]
                beta = min(beta, float(np.exp(first * last / ((1 - share) * last + share * first))))
            m, v = average(state, "m", s["beta1"], g), average(state, "v", s["beta2"], g * g)
            n = m / (1 - s["beta1"] ** t) + alpha * average(state, "slow", beta, g)
            h = np.sqrt(v / (1 - s["beta2"] ** t)) + s["eps"]
            x -= s["lr"] * (n / h + s["weight_decay"] * x)

        return step

    return make


def schedule_free(faulty):
    def step(x, g, state, t, s):
        def rate_at(k):
            return s["lr"] * k / s["warmup_steps"] if k < s["warmup_steps"] else s["lr"]

        peak = state["peak"] = max(state.get("peak", 0), rate_at(t + 1 if faulty else t))
        weight = t ** s["r"] * peak ** s["weight_lr_power"]
        total = state["total"] = state.get("total", 0) + weight
        c, z = weight / total if total else 0, state.get("z", x.copy())
        d = g + s["weight_decay"] * x
        x += c * (z - x)
        x += rate_at(t) * (s["momentum"] * (1 - c) - 1) * d
        state["z"] = z - rate_at(t) * d

    return step


def cautious(faulty):
    def step(x, g, state, t, s):
        m, v = average(state, "m", s["beta1"], g), average(state, "v", s["beta2"], g * g)
        keep = (m * (m if faulty else g) > 0).astype(x.dtype)
        h = np.sqrt(v / (1 - s["beta2"] ** t)) + s["eps"]
        x *= 1 - s["lr"] * s["weight_decay"]
        x -= s["lr"] / (1 - s["beta1"] ** t) * m * keep / max(keep.mean(), 1e-3) / h

    return step


WARM = "paper.ademamix t_alpha=20 t_beta3=30"
# The optimizer, its rule, and the id and some words of each cause.
FAULTS = {
    "nadam": (nadam, "torch.nadam", [("formula/repeated-update", "mu_product")]),
    "adadelta": (
        adadelta,
        "optax.adadelta lr=1",
        [("formula/brackets", "(rho * v + (1 - rho)) * g^2")],
    ),
    "lamb": (lamb, "optax.lamb weight_decay=0.01", [("formula/decay", "added to the gradient")]),
    "alpha": (ademamix({"alpha"}), WARM, [("formula/branch", "t < t_alpha")]),
    "beta3": (ademamix({"beta3"}), WARM, [("formula/branch", "beta3")]),
    "warm-ups": (
        ademamix({"alpha", "beta3"}),
        WARM,
        [("setting/counts-ignored", "t_alpha and t_beta3")],
    ),
    "cautious": (
        cautious,
        "timm.adamwlegacy caution=true",
        [("formula/wrong-name", "reads m in place of g")],
    ),
    "schedule-free": (
        schedule_free,
        "schedulefree.sgdschedulefree warmup_steps=20",
        [("formula/step-count", "the next step's rate")],
    ),
}


def assert_causes(report, expected):
    assert report.verdict == "fail", report
    assert len(report.causes) == len(expected), report
    for id, words in expected:
        assert any(one["id"] == id and words in one["text"] for one in report.causes), report


@pytest.mark.parametrize("name", FAULTS)
def test_the_right_optimizer_passes_and_the_faulty_one_gets_its_cause(name):
    make, rule, causes = FAULTS[name]
    ts.probe(make(False), rule).assert_ok()
    assert_causes(ts.probe(make(True), rule), causes)
