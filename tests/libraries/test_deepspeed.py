"""DeepSpeed's optimizers on a CPU. It compiles each one on first use."""

import functools

import cpuinfo
import pytest
from deepspeed.ops.adagrad import DeepSpeedCPUAdagrad
from deepspeed.ops.adam import DeepSpeedCPUAdam, FusedAdam
from deepspeed.ops.lion import DeepSpeedCPULion
from rows import Row, RowTests, assert_covers, assert_probe_passes, defaults_of, torch_run

# Each constructor calls this, which takes a second.
cpuinfo.get_cpu_info = functools.cache(cpuinfo.get_cpu_info)

LOUD = {"lr": 0.23, "weight_decay": 0.37}
BETAS = {"betas": (0.61, 0.83)}


def row(name, kind, loud, neighbour, **more):
    name = f"deepspeed.{name}"
    return Row(name, torch_run(kind), defaults_of(kind), LOUD | loud, neighbour, **more)


def adam(name, kind, mode):
    loud = BETAS | {"eps": 0.013, "bias_correction": False, mode: False}
    needs = {mode: {"weight_decay": 0.37}}
    return row(name, kind, loud, "keras.adamw", needs=needs, apart=("bias_correction", mode))


ROWS = {
    DeepSpeedCPUAdam: adam("cpuadam", DeepSpeedCPUAdam, "adamw_mode"),
    FusedAdam: adam("fusedadam", FusedAdam, "adam_w_mode"),
    DeepSpeedCPUAdagrad: row(
        "cpuadagrad", DeepSpeedCPUAdagrad, {"eps": 0.013}, "axis.decay=l2-squares"
    ),
    DeepSpeedCPULion: row("cpulion", DeepSpeedCPULion, BETAS, "deepspeed.fusedlion"),
}


@pytest.mark.parametrize("row", ROWS.values(), ids=str)
class TestRows(RowTests):
    pass


def test_every_tested_row_and_state_name_is_covered():
    assert_covers("deepspeed", ROWS.values())


@pytest.mark.parametrize("kind", ROWS, ids=lambda kind: kind.__name__)
def test_probe(kind):
    """examples/survey/deepspeed_*.py show the two faults that this allows."""
    known_faults = ["events/one-gradient-missing"] if kind is FusedAdam else []
    is_adagrad = kind is DeepSpeedCPUAdagrad
    assert_probe_passes(kind, ROWS[kind].name, known_faults, writes_gradient=is_adagrad)
