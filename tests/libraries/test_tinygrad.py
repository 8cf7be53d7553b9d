"""tinygrad.nn.optim, on its CPU back end, which compiles with clang."""

import pytest
from rows import Row, RowTests, assert_covers, defaults_of
from tinygrad import Context, Tensor
from tinygrad.nn import optim

ADAM = {"b1": 0.61, "b2": 0.83, "eps": 0.013}
DECAY = {"weight_decay": 0.37}
MOMENTUM = {"momentum": 0.7}


def row(kind, loud, neighbour, **more):
    def run(x, steps, arguments):
        param = Tensor(x, device="CPU")
        optimizer = kind([param], **arguments)
        for grad, lr in steps:
            if lr is not None:
                optimizer.lr.assign(Tensor([lr], device="CPU")).realize()
            param.grad = Tensor(grad, device="CPU")
            with Context(TRAINING=1):
                optimizer.step()
            lists = {name: x for name, x in vars(optimizer).items() if isinstance(x, list) and x}
            state = {name: x[0].numpy() for name, x in lists.items() if name != "params"}
            yield state | {"param": param.numpy()}

    name = f"tinygrad.{kind.__name__.lower()}"
    return Row(name, run, defaults_of(kind), {"lr": 0.23} | loud, neighbour, **more)


ROWS = [
    row(
        optim.SGD,
        DECAY | MOMENTUM | {"nesterov": True, "classic": True},
        "axis.lr=outside",
        needs={"nesterov": MOMENTUM, "classic": MOMENTUM},
    ),
    row(optim.Adam, ADAM, "keras.adam"),
    row(optim.AdamW, ADAM | DECAY, "bitsandbytes.adamw"),
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("tinygrad", ROWS)
