"""State that a probe cannot read must still matter, at every element of the cases about places."""

import numpy as np
import pytest
import truestep as ts

# Each steps x, and returns its new state.


def lion(x, g, t, s, m):
    c = s["beta1"] * m + (1 - s["beta1"]) * g
    d = np.sign(c)
    if s.get("caution"):
        keep = (d * g > 0).astype(x.dtype)
        d *= keep / max(keep.mean(), 1e-3)
    x -= s["lr"] * (d + s["weight_decay"] * x)
    return {"m": s["beta2"] * m + (1 - s["beta2"]) * g}


def signum(x, g, t, s, m):
    m = s["beta"] * m + (1 - s["beta"]) * g
    x -= s["lr"] * np.sign(m)
    return {"m": m}


def resized(size, agreement, s):
    factor = np.where(agreement > 0, s["eta_plus"], np.where(agreement < 0, s["eta_minus"], 1))
    return np.clip(size * factor.astype(size.dtype), s["min_step_size"], s["max_step_size"])


def torch_rprop(x, g, t, s, size, prev):
    size = resized(size, g * prev, s)
    prev = np.where(g * prev < 0, 0, g)
    x -= size * np.sign(prev)
    return {"size": size, "prev": prev}


def optax_rprop(x, g, t, s, size, prev):
    turns = g * prev < 0
    size = np.where(g * prev == 0, size, resized(size, g * prev, s))
    x -= np.where(turns, 0, prev)
    return {"size": size, "prev": np.where(turns, 0, size * np.sign(g))}


def adam(x, g, t, s, m, v, top=None):
    g = g + s["weight_decay"] * x if top is not None else g
    m = s["beta1"] * m + (1 - s["beta1"]) * g
    v = s["beta2"] * v + (1 - s["beta2"]) * g * g
    new = {"m": m, "v": v} | ({} if top is None else {"top": np.maximum(top, v)})
    if s.get("caution"):
        keep = (m * g > 0).astype(x.dtype)
        m = m * keep / max(keep.mean(), 1e-3)
    h = np.sqrt(new.get("top", v) / (1 - s["beta2"] ** t)) + s["eps"]
    x -= s["lr"] * m / (1 - s["beta1"] ** t) / h
    return new


RULES = {
    "optax.lion": (lion, ["m"]),
    "timm.lion caution=true": (lion, ["m"]),
    "optax.signum": (signum, ["m"]),
    "torch.rprop": (torch_rprop, ["size", "prev"]),
    "optax.rprop": (optax_rprop, ["size", "prev"]),
    "torch.adam amsgrad=true weight_decay=0.01": (adam, ["m", "v", "top"]),
    "timm.adamwlegacy caution=true weight_decay=0": (adam, ["m", "v"]),
}


def hiding(rule, store=lambda name, old, new: new):
    update, names = RULES[rule]

    def step(param, grad, state, t, settings):
        starts = {name: settings["lr"] if name == "size" else 0 for name in names}
        old = state.get("hidden") or {key: np.full_like(param, x) for key, x in starts.items()}
        new = update(param, grad, t, settings, **old)
        state["hidden"] = {name: store(name, old[name], new[name]) for name in names}

    return step


def losing(lost, where):
    def store(name, old, new):
        if name == lost:
            new.reshape(-1)[where] = old.reshape(-1)[where]
        return new

    return store


@pytest.mark.parametrize("rule", RULES)
def test_state_that_is_lost_at_one_element_shows(rule):
    assert ts.probe(hiding(rule), rule, only="sizes/tall").data["outside"] == 0
    for name in RULES[rule][1]:
        for element in (0, 91, 184):
            report = ts.probe(hiding(rule, losing(name, element)), rule, only="sizes/tall")
            assert report.verdict == "fail", (name, element)


@pytest.mark.parametrize("case", ["sizes/large", "huge/2^22", "repeats/first"])
def test_momentum_that_is_lost_at_the_last_element_shows(case):
    step = hiding("optax.lion", losing("m", -1))
    assert ts.probe(step, "optax.lion", only=case).verdict == "fail"


def test_momentum_that_is_never_stored_past_a_block_fails():
    step = hiding("optax.lion", losing("m", slice(65536, None)))
    assert ts.probe(step, "optax.lion").data["first_failure"] == "sizes/large"


@pytest.mark.parametrize(
    "wrong",
    [lambda old, new: old or new, lambda old, new: 2 * new, lambda old, new: new / 2],
    ids=["stale", "a larger one's", "a smaller one's"],
)
def test_momentum_of_the_right_sign_and_the_wrong_size_shows(wrong):
    def store(name, old, new):
        new.reshape(-1)[-1] = wrong(old.flat[-1], new.flat[-1])
        return new

    assert ts.probe(hiding("optax.lion", store), "optax.lion", only="sizes/wide").verdict == "fail"


def test_lost_momentum_shows_in_coarse_arithmetic():
    step = hiding("optax.lion", losing("m", -1))
    assert ts.probe(step, "optax.lion compute=bfloat16", only="sizes/tall").verdict == "fail"


def test_a_right_lion_passes_with_its_momentum_hidden():
    assert ts.probe(hiding("optax.lion"), "optax.lion").verdict == "pass"


def lion_that_shows(exp_avg):
    def step(param, grad, state, t, settings):
        state["own"] = lion(param, grad, t, settings, state.get("own", 0))["m"]
        state["exp_avg"] = exp_avg(state["own"])

    return step


def test_pytorchs_names_are_read_under_another_librarys_rule():
    report = ts.probe(lion_that_shows(lambda m: m), "optax.lion")
    assert (report.verdict, report.data["shown_state"]) == ("pass", ["m"])


def test_such_a_name_with_another_meaning_is_no_failure():
    step = lion_that_shows(lambda m: 2 * m)
    assert ts.probe(step, "optax.lion", only="formula").verdict == "inconclusive"
    assert ts.probe(step, "optax.lion", only="formula", state=True).verdict == "fail"
