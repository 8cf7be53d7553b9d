"""mlx.optimizers, on MLX's CPU back end."""

import mlx.core as mx
import mlx.optimizers as optim
import pytest
from rows import ADAFACTOR, Row, RowTests, assert_covers, assert_passes, defaults_of, verdict

EPS = {"eps": 0.013}
BETAS = {"betas": (0.61, 0.83)}
DECAY = {"weight_decay": 0.37}
MOMENTUM = {"momentum": 0.7}
ADAM = BETAS | EPS | {"bias_correction": True}


def row(kind, loud, neighbour, **more):
    def run(x, steps, arguments):
        optimizer, params = kind(**arguments), {"x": mx.array(x)}
        for grad, lr in steps:
            if lr is not None:
                optimizer.learning_rate = lr
            params = optimizer.apply_gradients({"x": mx.array(grad)}, params)
            yield optimizer.state["x"] | {"param": params["x"]}

    name, loud = f"mlx.{kind.__name__.lower()}", {"learning_rate": 0.23} | loud
    more.setdefault("required", {"learning_rate": 0.01})
    return Row(name, run, defaults_of(kind), loud, neighbour, **more)


def adafactor(label, shape):
    options = {"scale_parameter": False, "relative_step": False, "warmup_init": True}
    return row(
        optim.Adafactor,
        ADAFACTOR | {"beta_1": 0.61} | options,
        "axis.decay_scale=lr",
        required={},
        needs={
            "learning_rate": {"learning_rate": 0.1, "relative_step": False},
            "relative_step": {"learning_rate": 0.1},
        },
        apart=("scale_parameter",),
        shape=shape,
        label=label,
    )


MATRIX = adafactor("matrix", (7, 67))
ROWS = [
    row(
        optim.SGD,
        DECAY | MOMENTUM | {"dampening": 0.3, "nesterov": True},
        "torch.sgd",
        needs={"dampening": MOMENTUM, "nesterov": MOMENTUM},
        apart=("nesterov",),
    ),
    row(optim.Adagrad, EPS, "axis.eps=inside"),
    row(optim.RMSprop, EPS | {"alpha": 0.83}, "optax.rmsprop"),
    row(optim.Adam, ADAM, "axis.eps_scale=raw"),
    row(optim.AdamW, ADAM | DECAY, "axis.decay=post"),
    row(optim.Lion, BETAS | DECAY, "deepspeed.cpulion"),
    MATRIX,
    adafactor("vector", (469,)),
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("mlx", ROWS)


def test_adafactor_ignores_its_learning_rate_under_relative_step():
    traces = MATRIX.record({"learning_rate": 0.1})
    assert_passes(traces, "mlx.adafactor learning_rate=0.1")
    assert verdict(traces[0], "mlx.adafactor lr=0.1 axis.step_size=capped") == "fail"


def test_sgd_without_momentum_is_not_dampened():
    arguments = {"learning_rate": 0.1, "dampening": 0.3}
    hidden, _ = ROWS[0].record(arguments)
    assert verdict(hidden, ROWS[0].rule(arguments)) == "pass"
    assert verdict(hidden, "onnx.momentum lr=0.1 dampening=0.3") == "fail"
