"""timm's RMSpropTF, on both of its code paths."""

import numpy as np
import pytest
import torch
import truestep
from rows import (
    SHAPE,
    Row,
    RowTests,
    assert_covers,
    assert_probe_passes,
    defaults_of,
    inputs,
    torch_run,
)
from timm.optim import RMSpropTF

ROWS = [
    Row(
        "timm.rmsproptf",
        torch_run(RMSpropTF, foreach=foreach),
        defaults_of(RMSpropTF),
        {"lr": 0.23, "alpha": 0.83, "eps": 0.013, "weight_decay": 0.37, "momentum": 0.7}
        | {"centered": True, "decoupled_decay": True, "lr_in_momentum": False},
        "axis.eps=outside",
        needs={"decoupled_decay": {"weight_decay": 0.37}, "lr_in_momentum": {"momentum": 0.7}},
        fixed=("initial_accumulator",),
        label=f"foreach={foreach}",
    )
    for foreach in (False, True)
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("timm", ROWS)


@pytest.mark.parametrize("foreach", [False, True])
def test_probe(foreach):
    assert_probe_passes(RMSpropTF, "timm.rmsproptf momentum=0.9", options={"foreach": foreach})


def test_a_step_without_momentum_leaves_the_buffer_alone():
    x, grads = inputs(SHAPE, "float32")
    momenta = np.resize([0.7, 0.7, 0], len(grads))
    param = torch.nn.Parameter(torch.tensor(x))
    optimizer, params = RMSpropTF([param]), [x]
    for grad, momentum in zip(grads, momenta, strict=True):
        optimizer.param_groups[0]["momentum"] = float(momentum)
        param.grad = torch.tensor(grad)
        optimizer.step()
        params.append(param.detach().numpy().copy())
    trace = {"param": params, "grad": grads, "settings/momentum": momenta}
    truestep.check(trace, "timm.rmsproptf").assert_ok()
