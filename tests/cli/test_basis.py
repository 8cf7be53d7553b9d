"""What a report says that its verdict rests on, and when it has a certificate."""

import numpy as np
import pytest
from safetensors.numpy import save_file
from traces import RULE, adamw, hidden, paired

WRONG = RULE + " eps=0.1"


def with_lost_state():
    """The second step is right by itself, but starts from the m of another run."""
    ours, other = paired(adamw(steps=2)), paired(adamw(steps=2, seed=1))
    ours["new_param"][0] = other["param"][1]
    ours["grad"][0] = ours["m"][0] = ours["new_m"][0] = ours["new_v"][0] = 0
    ours["param"][0] = ours["new_param"][0] / np.float32(0.999)
    return {name: np.stack([ours[name][0], other[name][1]]) for name in ours}


def with_a_nan():
    arrays = adamw()
    arrays["param"][-1, 0, 0] = np.nan
    return arrays


def with_a_late_fault():
    arrays = hidden(adamw(shape=(2,), steps=1001))
    arrays["param"][-1] += 1
    return arrays


CASES = {
    "a pass": (adamw, RULE, "proved", [], "the verdict is not `fail`"),
    "a fail": (adamw, WRONG, "proved", [], None),
    "a NaN": (with_a_nan, RULE, "tested", ["the guards against overflow"], None),
    "float64": (
        lambda: adamw(dtype=np.float64),
        WRONG,
        "tested",
        ["float64 arithmetic"],
        "does not cover float64 arithmetic",
    ),
    "a narrow setting": (
        lambda: adamw() | {"lr": np.full(6, 0.02, np.float32)},
        "torch.adamw weight_decay=0.1",
        "tested",
        ["settings recorded in less than float64"],
        "does not cover settings recorded",
    ),
    "lost state": (with_lost_state, RULE, "observed", [], "rests on no rounding bound"),
    "a long past": (with_a_late_fault, RULE, "proved", [], "steps of hidden state"),
    "a ball": (adamw, "paper.sgd lr=1 set=ball(1)", "nothing", [], "the verdict is not `fail`"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_basis_and_the_certificate(truestep, tmp_path, case):
    make, rule, basis, unproved, obstacle = CASES[case]
    trace, certificate = tmp_path / "trace.safetensors", tmp_path / "fail.v"
    save_file({name: np.ascontiguousarray(rows) for name, rows in make().items()}, trace)
    report = truestep.check(trace, rule, "--certificate", certificate)
    assert (report["basis"], report["unproved"]) == (basis, unproved), report["reason"]
    assert certificate.exists() == (obstacle is None)
    assert (obstacle or "the certificate is in") in report["notes"][-1]
    assert ("\nrests on " in truestep("check", trace, "--rule", rule).stdout) == (
        basis != "nothing"
    )


def test_a_certificate_does_not_replace_the_trace(truestep, tmp_path):
    trace = tmp_path / "trace.safetensors"
    save_file(adamw(), trace)
    assert "--certificate" in truestep.error(
        "check", trace, "--rule", WRONG, "--certificate", trace
    )
