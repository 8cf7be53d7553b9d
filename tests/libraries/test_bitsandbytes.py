"""bitsandbytes' 32-bit optimizers on a CPU, where Adam decays before the step and not after."""

import pytest
import torch
import truestep
from bitsandbytes import optim
from rows import Row, RowTests, assert_covers, assert_probe_passes, defaults_of, torch_run

LOUD = {"lr": 0.23, "weight_decay": 0.37}
BETAS = {"betas": (0.61, 0.83)}
EPS = {"eps": 0.013}


def row(kind, loud, neighbour, **more):
    name = f"bitsandbytes.{kind.__name__.lower()}"
    return Row(name, torch_run(kind), defaults_of(kind), LOUD | loud, neighbour, **more)


ROWS = {
    optim.SGD: row(
        optim.SGD, {"momentum": 0.7}, "keras.sgd", required={"lr": 0.01, "momentum": 0.9}
    ),
    optim.Adagrad: row(optim.Adagrad, EPS, "axis.eps=inside"),
    optim.RMSprop: row(optim.RMSprop, EPS | {"alpha": 0.83}, "keras.rmsprop"),
    optim.Lion: row(optim.Lion, BETAS, "deepspeed.cpulion"),
    optim.Adam: row(optim.Adam, BETAS | EPS, "axis.eps_scale=raw", words="axis.decay=pre"),
    optim.AdamW: row(optim.AdamW, BETAS | EPS, "axis.eps_scale=raw", words="axis.decay=pre"),
}


@pytest.mark.parametrize("row", ROWS.values(), ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("bitsandbytes", ROWS.values())


@pytest.mark.parametrize("kind", ROWS, ids=lambda kind: kind.__name__)
def test_probe(kind):
    assert_probe_passes(kind, ROWS[kind].rule(ROWS[kind].required))


@pytest.mark.parametrize("kind", [*ROWS, optim.AdEMAMix], ids=lambda kind: kind.__name__)
def test_watch_reads_the_settings_that_it_keeps_among_its_betas(kind):
    torch.manual_seed(0)
    model = torch.nn.Linear(8, 8)
    arguments = {"momentum": 0.9} if kind is optim.SGD else {"weight_decay": 0}
    optimizer = kind(model.parameters(), lr=0.01, **arguments)
    with truestep.watch(model) as watch:
        for _ in range(3):
            optimizer.zero_grad()
            model(torch.randn(4, 8)).square().sum().backward()
            optimizer.step()
    watch.report().assert_ok()
