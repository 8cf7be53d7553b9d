"""paddle.optimizer, in Paddle's CPU build."""

import re

import paddle
import pytest
from paddle import optimizer as optim
from ported import assert_code_runs, rules_of
from rows import Row, RowTests, assert_covers, defaults_of

LOUD = {"learning_rate": 0.23, "weight_decay": 0.37}
EPS = {"epsilon": 0.013}
MOMENTUM = {"momentum": 0.7}
ADAM = EPS | {"beta1": 0.61, "beta2": 0.83, "amsgrad": True}
AN_LR = {"learning_rate": 0.01}


def row(kind, loud, neighbour, **more):
    def run(x, steps, arguments):
        param = paddle.create_parameter(x.shape, x.dtype.name)
        param.set_value(x)
        optimizer = kind(parameters=[param], **arguments)
        for grad, lr in steps:
            if lr is not None:
                optimizer.set_lr(lr)
            param.grad = paddle.to_tensor(grad)
            optimizer.step()
            state = {
                re.fullmatch(rf"{re.escape(param.name)}_(.+)_\d+", key)[1]: value.numpy()
                for key, value in optimizer.state_dict().items()
                if value.shape == param.shape
            }
            yield state | {"param": param.numpy()}

    name = f"paddle.{kind.__name__.lower()}"
    return Row(name, run, defaults_of(kind.__init__), LOUD | loud, neighbour, **more)


ROWS = [
    row(optim.Momentum, MOMENTUM | {"use_nesterov": True}, "keras.sgd"),
    row(optim.Adagrad, EPS | {"initial_accumulator_value": 0.02}, "keras.adagrad", required=AN_LR),
    row(
        optim.RMSProp,
        EPS | MOMENTUM | {"rho": 0.83, "centered": True},
        "torch.rmsprop",
        required=AN_LR,
    ),
    row(optim.Adam, ADAM, "torch.adamw"),
    row(optim.AdamW, ADAM, "keras.adamw"),
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("paddle", ROWS)


@pytest.mark.parametrize("name", rules_of("paddle"))
def test_the_code_that_diff_writes_builds_the_rule(name):
    assert_code_runs(name)
