"""The extensions free what they can, and say nothing at exit about what they cannot."""

import contextlib
import gc
import subprocess
import sys

import numpy as np
import pytest
import truestep as ts
from _truestep import core

HELD_BY_A_THREAD = """
import threading, truestep
from _truestep import {module}
held = {module}.{expression}
threading.Thread(target=lambda held: threading.Event().wait(), args=[held], daemon=True).start()
"""


@pytest.mark.parametrize(
    ("module", "expression"),
    [("core", "Rule('torch.sgd')"), ("kernels", "Kernel('torch.sgd', 0, 1, False)")],
)
def test_a_script_ends_in_silence(module, expression):
    script = HELD_BY_A_THREAD.format(module=module, expression=expression)
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (0, b"")


class Subject:
    """It keeps all that it is given, and then its own report."""

    def __init__(self, error):
        self.error, self.kept = error, [self]

    def step(self, param, grad, state, t, settings):
        self.kept.append((param, grad, state, t, settings))
        if len(self.kept) > 3:
            raise self.error()


def use_and_drop():
    cycle = [ts.check({"param": np.array([1.0, 0.5]), "grad": np.ones(1)}, "torch.sgd lr=0.1")]
    cycle.append(cycle)
    try:
        ts.check({"param": np.ones(2)}, "torch.sgd")
    except ts.InputError as error:
        cycle.append(error)
    for error in RuntimeError, KeyboardInterrupt:
        subject = Subject(error)
        with contextlib.suppress(KeyboardInterrupt):
            subject.kept.append(ts.probe(subject.step, "torch.sgd", only="formula"))
        assert len(subject.kept) > 3


def test_no_object_of_the_core_outlives_its_use():
    """With the warnings off, this is what would show a leak. Each object holds its class."""

    def holders():
        use_and_drop()
        gc.collect()
        return {name: sys.getrefcount(x) for name, x in vars(core).items() if isinstance(x, type)}

    assert holders() == holders()
