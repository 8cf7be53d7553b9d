"""ONNX's training operators, in its reference evaluator."""

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from rows import Row, RowTests, assert_covers, assert_passes

DOMAIN = "ai.onnx.preview.training"
LOUD = {"R": 0.23, "norm_coefficient": 0.37}


def row(operator, slots, loud, neighbour, required=None, **more):
    def run(x, steps, arguments):
        rate = arguments.pop("R")
        arrays = {"param": x} | {name: np.zeros_like(x) for name in slots}
        inputs, outputs = ["R", "T", "param", "G", *slots], [f"new_{name}" for name in arrays]
        node = onnx.helper.make_node(operator, inputs, outputs, domain=DOMAIN, **arguments)
        evaluator = ReferenceEvaluator(node, opsets={DOMAIN: 1})
        for count, (grad, lr) in enumerate(steps):
            given = {"R": np.array(lr or rate, x.dtype), "T": np.array(count), "G": grad}
            results = evaluator.run(None, arrays | given)
            # NumPy widens some results, because T is an int64.
            arrays = {name: one.astype(x.dtype) for name, one in zip(arrays, results, strict=True)}
            yield arrays

    # The schema holds its defaults in float32, and str gives the shortest decimal of each.
    attributes = onnx.defs.get_schema(operator, domain=DOMAIN).attributes.items()
    defaults = {key: str(np.float32(x.default_value.f)) for key, x in attributes if not x.required}
    required = {"R": 0.01} | (required or {})
    return Row(f"onnx.{operator.lower()}", run, defaults, LOUD | loud, neighbour, required, **more)


MOMENTUM = row(
    "Momentum",
    ["V"],
    {"alpha": 0.7, "beta": 0.6, "mode": "nesterov"},
    "axis.first_step=zero",
    {"alpha": 0.9, "beta": 1.0, "mode": "standard", "norm_coefficient": 0.0},
)
ROWS = [
    row(
        "Adam",
        ["V", "H"],
        {"alpha": 0.61, "beta": 0.83, "epsilon": 0.013, "norm_coefficient_post": 0.11},
        "axis.correction=on",
    ),
    row(
        "Adagrad",
        ["H"],
        {"epsilon": 0.013, "decay_factor": 0.1},
        "axis.eps=inside",
        fixed=("initial_accumulator",),
    ),
    MOMENTUM,
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("onnx", ROWS)


def test_momentum_is_dampened_even_at_0():
    arguments = MOMENTUM.required | {"alpha": 0.0, "beta": 0.6}
    assert_passes(MOMENTUM.record(arguments), MOMENTUM.rule(arguments))
