"""ensmallen, through ensmallen_steps.cpp. scripts/libraries builds it, and sets ENSMALLEN_STEPS."""

import json
import os
import subprocess

import numpy as np
import pytest
from _truestep import core
from rows import Row, RowTests, assert_covers

EPS = {"epsilon": 0.013}
ADAM = EPS | {"beta1": 0.61, "beta2": 0.83}


def call(kind, arguments, numbers=()):
    words = [f"{key}={value}" for key, value in arguments.items()]
    output = subprocess.check_output(
        [os.environ["ENSMALLEN_STEPS"], kind, *words], input=" ".join(map(str, numbers)), text=True
    )
    return [json.loads(line) for line in output.splitlines()]


def row(kind, loud, neighbour):
    [defaults] = call(kind, {})
    divisor = defaults["batch_size"] if defaults["version"] >= [3, 10] else 1

    def run(x, steps, arguments):
        numbers = [x.size, *x.flat]
        for grad, lr in steps:
            numbers += [(lr or 0) * divisor, *grad.flat]  # a trace's lr is the rate that was used
        prefix = "Nesterov" if arguments.pop("nesterov", False) else ""
        for line in call(prefix + kind, arguments, numbers)[1:]:
            yield {key: np.reshape(value, x.shape) for key, value in line.items() if key != "step"}

    return Row(
        f"ensmallen.{kind.lower()}",
        run,
        defaults | {"nesterov": False},
        {"lr": 0.23} | loud,
        neighbour,
        words=f"batch_size={divisor}" if divisor > 1 else "",
        dtype="float64",
    )


ROWS = [
    row("Adam", ADAM, "torch.adam"),
    row("AMSGrad", ADAM, "optax.amsgrad"),
    row("Padam", ADAM | {"partial": 0.15}, "padam.padam"),
    row("MomentumSGD", {"momentum": 0.7, "nesterov": True}, "torch.sgd"),
    row("AdaGrad", EPS, "axis.eps=inside"),
    row("RMSProp", EPS | {"alpha": 0.83}, "keras.rmsprop"),
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("ensmallen", ROWS)


def test_a_batch_size_divides_the_lr():
    assert core.Rule("ensmallen.adagrad lr=0.1 batch_size=3").settings["lr"] == 0.1 / 3
