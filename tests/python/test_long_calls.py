"""A long call lets other threads run, and ends on Ctrl-C."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import truestep as ts
from steps import adamw

# The second thread can speak only while the call has released the GIL. No call ends by itself
# before the test's timeout.
PROGRAM = """
import signal, sys, threading, numpy as np, truestep
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setswitchinterval(1000)
threading.Timer(1, lambda: print("running", flush=True)).start()
def descend(param, grad, state, t, settings):
    param -= settings["lr"] * grad
try:
    {call}
except KeyboardInterrupt:
    print("interrupted", truestep.diff("torch.sgd", "torch.sgd").differences)
"""


@pytest.mark.parametrize(
    "call",
    [
        "truestep.claims(cases=10**9)",
        "truestep.claims(descend, 'paper.gd', cases=10**9)",
        "truestep.reproduce('reddi-1', steps=10**8)",
        "truestep.check(sys.argv[1], 'torch.adamw')",
    ],
)
def test_ctrl_c_ends_a_call_that_has_released_the_gil(root, tmp_path, call):
    for name, rows in ("param", 201), ("grad", 200):  # holes: they take no room
        np.lib.format.open_memmap(tmp_path / f"{name}.npy", "w+", np.float32, (rows, 2**28))
    environment = os.environ | {"PYTHONPATH": f"{root}/python:{root}/build/dev/python"}
    command = [sys.executable, "-c", PROGRAM.format(call=call), tmp_path]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as child:
        try:
            signal.signal(signal.SIGALRM, lambda *_: child.kill())
            signal.alarm(60)
            assert child.stdout.readline() == "running\n"
            child.send_signal(signal.SIGINT)
            assert child.stdout.read() == "interrupted []\n"
        finally:
            signal.alarm(0)
            child.kill()


def test_ctrl_c_inside_a_subject_is_not_its_fault():
    def interrupted(param, grad, state, t, settings):
        if t == 1000:
            raise KeyboardInterrupt
        adamw(param, grad, state, t, settings)

    with pytest.raises(KeyboardInterrupt):
        ts.probe(interrupted, "torch.adamw")
