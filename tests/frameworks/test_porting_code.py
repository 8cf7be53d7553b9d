"""The code that `diff` writes, run in the real libraries."""

import drivers  # noqa: F401 (it chooses Keras's back end)
import jax
import keras
import numpy as np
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
T5 = "transformers.adafactor lr=0.02 relative_step=false scale_parameter=false"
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
        ("torch.adam weight_decay=0.1", "optax.adamw", "exact"),
        ("torch.adamw", "optax.adam", "impossible"),
        ("optax.lamb lr=0.02 weight_decay=0.2", "timm.lamb", "exact"),
        (T5, "keras.adafactor", "approximate"),
        (T5, "optax.adafactor", "impossible"),
    ],
)
def test_a_port_between_libraries(first, second, agreement):
    assert assert_ports(first, second)[0].agreement == agreement


@pytest.mark.parametrize("rescales", [True, False])
def test_keras_follows_pytorchs_schedule_if_its_momentum_is_rescaled(rescales):
    rule = "torch.sgd lr=0.5 momentum=0.9 nesterov=true lr_factor=0.25 milestones=4"
    found = ts.diff(rule, "keras.sgd")
    assert found.agreement == "impossible"
    rescaling = """
def apply(grads, params, plain=optimizer.apply):
    for momentum in optimizer.momentums if int(optimizer.iterations) == 4 else ():
        momentum.assign(momentum * 0.25)
    plain(grads, params)
optimizer.apply = apply
"""
    trace = trace_of(found.setup + rescaling * rescales, "keras.sgd")
    assert judged(trace, rule).verdict == ("pass" if rescales else "fail")


def test_the_judge_sees_an_argument_that_is_left_out():
    found = ts.diff("torch.adamw lr=0.02", "optax.adamw")
    assert found.setup.count(found.code) == 1
    trace = trace_of(found.setup.replace(", weight_decay=0.01", ""), "optax.adamw")
    assert judged(trace, found.data["a"]).verdict == "fail"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("torch.sgd momentum=0.9 weight_decay=0.3 clip_value=0.5 decay_min_rank=2", "optax.sgd"),
        ("torch.sgd momentum=0.9 weight_decay=0.3 clip_value=0.5 decay_min_rank=2", "keras.sgd"),
        ("optax.adam eps=0.1 coupled_decay=0.3 clip_value=0.5 decay_min_rank=2", "torch.adamw"),
        ("optax.sgd momentum=0.9 coupled_decay=0.3 decay_min_rank=2", "torch.sgd"),
    ],
)
def test_decay_through_the_gradient_comes_through(first, second):
    first += " lr=0.02"
    found = ts.diff(first, second)
    assert ("coupled_decay" in found.rule) == (second != "torch.sgd")
    scripts = [found.setup] + [f"import keras\noptimizer = {found.code}"] * (second == "keras.sgd")
    for script in scripts:
        trace = trace_of(script, second)
        assert judged(trace, found.rule if second == "keras.sgd" else first)
        assert judged(trace, found.rule.replace("decay=0.3", "decay=0.03")).verdict == "fail"
    assert found.data["match"]["gap"]["constant_lr"] < np.finfo("float32").eps


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("torch.adamw warmup_steps=1 total_steps=9 lr_curve=linear", "keras.adamw"),
        pytest.param("torch.sgd momentum=0.9", "keras.sgd", marks=pytest.mark.bulk),
    ],
)
def test_a_saved_keras_model_goes_on_as_it_would_have(first, second, tmp_path):
    space = {}
    found = ts.diff(f"{first} lr=0.1 weight_decay=0.3 decay_min_rank=2", second)
    exec(found.setup, space)
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, bias_initializer="ones")])
    model.compile(space["optimizer"], "mse")

    def stepped(own):
        own.optimizer.apply([keras.ops.ones(x.shape) for x in own.weights], own.weights)
        return np.concatenate([x.ravel() for x in own.get_weights()]).tolist()

    stepped(model)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert stepped(loaded) == stepped(model)
    if second == "keras.adamw":
        assert not ts.diff(loaded.optimizer, found.rule).differences
