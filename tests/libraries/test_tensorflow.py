"""TensorFlow's raw training ops, and the optimizers of tf.compat.v1.train that wrap them.

An op has no defaults, so those are its wrapper's.
"""

import inspect
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from ported import assert_code_runs, rules_of
from rows import RATES, Row, RowTests, assert_covers, assert_passes, defaults_of, verdict
from tensorflow.python.keras.optimizer_v2 import adagrad, gradient_descent

TRAIN = tf.compat.v1.train
AN_LR = {"learning_rate": 0.01}
LOUD = {"learning_rate": 0.23}
ADAM = LOUD | {"beta1": 0.61, "beta2": 0.83, "epsilon": 0.013}
MOMENTUM = LOUD | {"momentum": 0.7, "use_nesterov": True}
ADAGRAD = LOUD | {"initial_accumulator_value": 1e-12}  # or it would hide an eps
RMSPROP = LOUD | {"decay": 0.83, "momentum": 0.7, "epsilon": 0.013, "centered": True}


def wrapped(name, kind, loud, neighbour, **more):
    def run(x, steps, arguments):
        param, schedule = tf.Variable(x), (lr for _, lr in steps)
        if steps[0][1] is not None:
            arguments["learning_rate"] = lambda: next(schedule)
        optimizer = kind(**arguments)
        for grad, _ in steps:
            optimizer.apply_gradients([(tf.constant(grad), param)])
            state = {name: optimizer.get_slot(param, name) for name in optimizer.get_slot_names()}
            yield state | {"param": param}

    return Row(name, run, defaults_of(kind), loud, neighbour, label="wrapped", **more)


def op_for(name, settings):
    if settings.get("amsgrad"):
        name += "WithAmsgrad"
    return getattr(tf.raw_ops, f"ResourceApply{'Centered' * settings.get('centered', 0)}{name}")


def raw(name, op_name, defaults, loud, neighbour, **more):
    """Its state goes to the op by keyword, so the names are the op's own."""

    def run(x, steps, arguments):
        settings = defaults | arguments
        op = op_for(op_name, settings)
        keywords = inspect.signature(op).parameters.keys()
        starts = dict.fromkeys(["m", "v", "vhat", "mg", "mom"], 0)
        starts |= {"var": x, "ms": 1, "accum": settings.get("initial_accumulator_value", 0)}
        state = {k: tf.Variable(np.zeros_like(x) + starts[k]) for k in keywords & starts.keys()}
        for t, (grad, lr) in enumerate(steps, 1):
            given = settings | {"lr": lr or settings["learning_rate"], "rho": settings.get("decay")}
            given |= {f"{k}_power": settings[k] ** t for k in settings.keys() & {"beta1", "beta2"}}
            given = {key: given[key] for key in keywords & given.keys() - {"name"}}
            op(**given, **{key: one.handle for key, one in state.items()}, grad=tf.constant(grad))
            yield {"param" if key == "var" else key: one for key, one in state.items()}

    return Row(name, run, defaults, loud, neighbour, dtype="float64", label="raw", **more)


def wrapped_and_raw(name, kind, op_name, loud, neighbour, **more):
    return [
        wrapped(name, kind, loud, neighbour, **more),
        raw(name, op_name, defaults_of(kind), loud, neighbour, **more),
    ]


RAW_ADAM = raw(
    "tf.adam",
    "Adam",
    defaults_of(TRAIN.AdamOptimizer) | {"amsgrad": False},
    ADAM | {"amsgrad": True},
    "torch.adam",
)
ROWS = [
    wrapped("tf.adam", TRAIN.AdamOptimizer, ADAM, "torch.adam", fixed=("amsgrad",)),
    RAW_ADAM,
    *wrapped_and_raw(
        "tf.momentum",
        TRAIN.MomentumOptimizer,
        "Momentum",
        MOMENTUM,
        "tf.kerasmomentum",
        required=AN_LR | {"momentum": 0.9},
    ),
    *wrapped_and_raw(
        "tf.adagrad", TRAIN.AdagradOptimizer, "Adagrad", ADAGRAD, "tf.adagradv2", required=AN_LR
    ),
    *wrapped_and_raw(
        "tf.rmsprop",
        TRAIN.RMSPropOptimizer,
        "RMSProp",
        RMSPROP,
        "axis.lr=outside",
        required=AN_LR,
        fixed=("initial_accumulator",),
    ),
    raw(
        "tf.kerasmomentum",
        "KerasMomentum",
        {"momentum": defaults_of(gradient_descent.SGD)["momentum"]}
        | defaults_of(tf.raw_ops.ResourceApplyKerasMomentum),
        MOMENTUM,
        "tf.momentum",
        required=AN_LR,
        needs={"use_nesterov": {"momentum": 0.7}},
    ),
    raw(
        "tf.adagradv2",
        "AdagradV2",
        {k: x for k, x in defaults_of(adagrad.Adagrad).items() if k != "learning_rate"},
        ADAGRAD | {"epsilon": 0.013},
        "keras.adagrad",
        required=AN_LR,
    ),
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("tf", ROWS)


@pytest.mark.parametrize("loud", [{}, ADAM], ids=["defaults", "loud"])
@pytest.mark.parametrize("is_on", [False, True])
def test_adam_with_use_nesterov(loud, is_on):
    arguments = loud | {"use_nesterov": is_on}
    traces = RAW_ADAM.record(arguments, RATES if loud else None)
    assert_passes(traces, RAW_ADAM.rule(arguments))
    assert verdict(traces[0], RAW_ADAM.rule(loud | {"use_nesterov": not is_on})) == "fail"
    assert verdict(traces[0], replace(RAW_ADAM, words="axis.numerator=nadam").rule(loud)) == "fail"


@pytest.mark.parametrize("name", rules_of("tf"))
def test_the_code_that_diff_writes_builds_the_rule(name):
    assert_code_runs(name)
