"""A probe of Muon: each planted fault fails, and its cause is the true one or unknown."""

import numpy as np
import pytest
import truestep as ts
from planted_muon import muon

# PyTorch's, for tensors of any shape
OF_ANY_SHAPE = ts.formula("""
    settings lr=1e-3 weight_decay=0.1 eps=1e-7 momentum=0.95
    settings ns_steps=5 ns_a=3.4445 ns_b=-4.775 ns_c=2.0315
    options nesterov=true match_rms_adamw=false spectral_unclamped=false
    axes first
    state m=0
    m = momentum * m + (1 - momentum) * g
    d = where(nesterov, momentum * m + (1 - momentum) * g, m)
    o = newton_schulz(d / max(norm(d), eps), ns_steps, ns_a, ns_b, ns_c)
    aspect = col_size(x) / row_size(x)
    scale = where(match_rms_adamw, 0.2 * sqrt(max(col_size(x), row_size(x))),
                  sqrt(where(spectral_unclamped, aspect, max(1, aspect))))
    x = x - lr * weight_decay * x - lr * scale * o
""")
PROFILES = {
    "float32": "iteration=float32",
    "fused": "iteration=bfloat16",
    "stored": "iteration=bfloat16 iteration_rounding=stored",
}
# Each fault's cause, and a part of its text.
FAULTS = {
    "a=3.4545": ("setting/ns-a", "3.4545"),
    "a=3.4454": ("setting/ns-a", "3.4454"),
    "b=-4.757": ("setting/ns-b", "-4.757"),
    "c=2.0135": ("setting/ns-c", "2.0135"),
    "four iterations": ("setting/ns-steps", "acts as 4"),
    "Nesterov dropped": ("formula/option", "ignores nesterov"),
    "factor inverted": ("formula/operator", "lr / scale"),
    "factor transposed": ("formula/shape", "exchanged"),
    "factor from the last two axes": ("formula/shape", "last two axes"),
    "decay scaled": ("formula/decay", "by scale"),
    "no eps": ("formula/branch", "always takes `norm(d)`"),
    "eps added": ("formula/eps", "norm(d) + eps"),
    "buffer normalised in place": ("formula/in-place", "the state m"),
    "tall result reshaped": ("layout/not-transposed-back", ""),
    "shards apart": ("layout/shards", "2 shards of rows"),
    "wrong flattening axis": ("layout/flattening", "last axis"),
    "Gram sum drops its tail": ("index/gram-tail", "groups of 4"),
    "A * A": ("formula/entrywise-square", ""),
    "bfloat16 iteration": ("arithmetic/iteration-format", "bfloat16"),
}


def probe(fault, rounding):
    rule = OF_ANY_SHAPE if "axis" in fault or "axes" in fault else "torch.muon"
    return ts.probe(muon(fault, rounding), f"{rule} {PROFILES[rounding]}")


def is_named(fault, rounding):
    report = probe(fault, rounding)
    assert report.verdict == "fail", (fault, rounding)
    cause, words = FAULTS[fault]
    found = [(one["id"], words in one["text"]) for one in report.data["causes"]]
    assert found in ([], [(cause, True)]), (fault, rounding, report.text)
    return bool(found)


@pytest.mark.parametrize(("fault", "rounding"), [("b=-4.757", "float32"), ("A * A", "fused")])
def test_a_fault_is_named(fault, rounding):
    assert is_named(fault, rounding)


@pytest.mark.bulk
def test_every_fault_fails_and_four_in_five_are_named():
    named = {
        (fault, rounding): is_named(fault, rounding)
        for rounding in PROFILES
        for fault in FAULTS
        if fault != "bfloat16 iteration" or rounding == "float32"
    }
    print(len(named), "faults; unknown:", [key for key, known in named.items() if not known])
    assert 5 * sum(named.values()) >= 4 * len(named)


@pytest.mark.sliced
@pytest.mark.parametrize("rounding", PROFILES)
@pytest.mark.parametrize("spelling", ["no transposing", "as PyTorch"])
def test_an_honest_spelling_passes(spelling, rounding):
    probe(spelling, rounding).assert_ok()


@pytest.mark.sliced
@pytest.mark.parametrize("rounding", PROFILES)
def test_the_signs_in_the_gram_matrix_matter(rounding):
    subject, rule = muon("Gram matrix without signs", rounding), f"torch.muon {PROFILES[rounding]}"
    assert ts.probe(subject, rule, only="matrices/pairs").verdict == "fail"


@pytest.mark.bulk
def test_a_probe_finds_how_an_iteration_rounds():
    report = ts.probe(muon("", "stored"), "torch.muon")
    assert (report.verdict, "iteration_rounding=stored" in report.data["rule"]) == ("pass", True)
    assert [one["name"] for one in report.data["hazards"]] == ["coarse iteration"]
    assert not ts.probe(muon("", "stored"), "torch.muon iteration_rounding=fused")


def dense_run(fault, rounding, shape=(8, 12), masks=(1, 1, 1, 1), **changed):
    settings = {"lr": 1e-3, "weight_decay": 0.1, "eps": 1e-7, "momentum": 0.95, "ns_steps": 5}
    settings |= {"ns_a": 3.4445, "ns_b": -4.775, "ns_c": 2.0315, "nesterov": True}
    settings |= {"match_rms_adamw": False, "spectral_unclamped": False} | changed
    grads = np.random.default_rng(0).normal(size=(4, *shape)).astype(np.float32)
    for grad, mask in zip(grads, masks, strict=True):
        grad *= mask
    param, state = grads[-1] / 64, {"m": np.zeros(shape, np.float32)}
    trace = {"grad": grads, "param": [param.copy()], "m": [state["m"]]}
    for t, grad in enumerate(grads, start=1):
        muon(fault, rounding)(param, grad, state, t, settings)
        trace["param"].append(param.copy())
        trace["m"].append(state["m"])
    return trace


def test_a_small_dense_run_in_float32_is_judged():
    rule = "torch.muon iteration=float32"
    assert ts.check(dense_run("", "float32"), rule).verdict == "pass"
    for fault in "four iterations", "Nesterov dropped", "A * A":
        assert ts.check(dense_run(fault, "float32"), rule).verdict == "fail", fault
    report = ts.check(dense_run("", "float32", (24, 16), ns_steps=10), rule)
    assert (report.verdict, report.data["causes"]) == ("fail", [])


def test_steps_that_can_be_judged_do_not_vouch_for_dense_ones():
    shape, diagonal = (16, 16), np.eye(16, dtype=np.float32)
    trace = dense_run("", "fused", shape, masks=[diagonal, diagonal, diagonal, 1])
    report = ts.check(trace, "torch.muon")
    assert (report.verdict, report.data["checked"]) == ("inconclusive", 3 * 256)


def test_a_dense_run_in_bfloat16_can_fail_and_cannot_pass():
    rule, shape = "torch.muon iteration_rounding=fused", (24, 64)
    report = ts.check(dense_run("", "fused", shape), rule)
    assert (report.verdict, report.data["outside"]) == ("inconclusive", 0)
    assert "dense matrix" in report.data["reason"]
    for wrong in {"lr": 1.1e-3}, {"weight_decay": 0}, {"momentum": 0.9}:
        report = ts.check(dense_run("", "fused", shape, **wrong), rule)
        assert (report.verdict, "parameter is right" in report.text) == ("fail", False), wrong


def test_diff_names_the_lines_in_which_two_muons_differ():
    names = {one["name"] for one in ts.diff("torch.muon", "optax.muon").data["differences"]}
    lines = {f"line for {name}" for name in ("d", "o", "scale")}
    assert names == {"eps", "weight_decay", "other tensors", "iteration's format", *lines}


def test_a_probe_keeps_to_the_shapes_that_it_is_given():
    seen = set()

    def step(param, grad, state, t, settings):
        seen.add(param.shape)
        muon("", "float32")(param, grad, state, t, settings)

    ts.probe(step, "torch.muon iteration=float32", shapes=[(8, 4)]).assert_ok()
    assert seen == {(8, 4)}


@pytest.mark.parametrize("shapes", [(3, 4), [], [(0, 3)], [(1000, 1000)], "3x4"])
def test_bad_shapes_are_refused(shapes):
    with pytest.raises(ts.InputError, match=r"shape|length"):
        ts.probe(muon("", "float32"), "torch.muon", shapes=shapes)
