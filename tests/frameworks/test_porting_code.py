"""The code that `diff` writes, run in the real libraries."""

import drivers  # noqa: F401 (it chooses Keras's back end)
import jax
import pytest
import truestep as ts
from ported import (
    CLIPPING,
    OF_LATER_RELEASES,
    SCHEDULES,
    assert_code_runs,
    assert_ports,
    assert_signature_is_the_librarys,
    judged,
    rules_of,
    trace_of,
)

RULES = rules_of(
    "torch", "optax", "keras", "timm", "optimi", "schedulefree", "transformers", "sklearn"
)
ADAMS = ["torch.adamw", "optax.adamw", "keras.adamw"]
IN_CI = ["torch.sgd", "optax.adagrad"]


@pytest.fixture(autouse=True)
def _float32():
    with jax.enable_x64(False):
        yield


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in IN_CI else pytest.mark.bulk)
        for name in RULES
        if name not in OF_LATER_RELEASES
    ],
)
def test_the_code_builds_the_rule(name):
    assert_code_runs(name)


@pytest.mark.bulk
@pytest.mark.parametrize("name", RULES)
def test_the_arguments_are_the_librarys(name):
    assert_signature_is_the_librarys(name)


@pytest.mark.sliced
@pytest.mark.parametrize("name", ADAMS)
@pytest.mark.parametrize("words", [*SCHEDULES, *CLIPPING, "decay_min_rank=2"])
def test_what_surrounds_a_rule_comes_through(name, words):
    plain = "lr=0.02 eps=1e-3 weight_decay=0.3"
    found, trace = assert_ports(f"optax.adamw {plain} {words}", name)
    assert found.agreement != "impossible"
    assert judged(trace, f"{name} {plain}").verdict == "fail"


@pytest.mark.sliced
@pytest.mark.parametrize(
    ("first", "second", "agreement"),
    [
        ("torch.rmsprop momentum=0.5", "optax.rmsprop", "approximate"),
        ("torch.adagrad", "keras.adagrad", "approximate"),
        ("torch.adamw amsgrad=true warmup_steps=3", "timm.adamwlegacy", "exact"),
        ("timm.adamwlegacy decay_min_rank=2", "torch.adam", "exact"),
        ("optax.adamax lr=0.01", "optax.adamaxw", "exact"),
        ("torch.adam weight_decay=0.1", "optax.adamw", "impossible"),
    ],
)
def test_a_port_between_libraries(first, second, agreement):
    assert assert_ports(first, second)[0].agreement == agreement


def test_the_judge_sees_an_argument_that_is_left_out():
    found = ts.diff("torch.adamw lr=0.02", "optax.adamw")
    assert found.setup.count(found.code) == 1
    trace = trace_of(found.setup.replace(", weight_decay=0.01", ""), "optax.adamw")
    assert judged(trace, found.data["a"]).verdict == "fail"
