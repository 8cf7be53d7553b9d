"""transformers' Adafactor, on a matrix and on a vector."""

import pytest
from rows import (
    ADAFACTOR,
    Row,
    RowTests,
    assert_covers,
    assert_probe_passes,
    defaults_of,
    torch_run,
)
from transformers import Adafactor

OWN_LR = {"lr": 0.23, "relative_step": False}
ROWS = [
    Row(
        "transformers.adafactor",
        torch_run(Adafactor),
        defaults_of(Adafactor),
        ADAFACTOR | OWN_LR | {"beta1": 0.61, "scale_parameter": False, "warmup_init": True},
        "axis.decay_scale=lr",
        needs={"lr": OWN_LR | {"lr": 0.1}, "relative_step": {"lr": 0.9}},
        apart=("warmup_init", "scale_parameter"),
        shape=shape,
        label=label,
    )
    for label, shape in {"matrix": (7, 67), "vector": (469,)}.items()
]


@pytest.mark.parametrize("row", ROWS, ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("transformers", ROWS)


def test_probe():
    assert_probe_passes(Adafactor, "transformers.adafactor relative_step=false")
