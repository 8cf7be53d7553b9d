"""Starts Python in other processes, with this checkout's packages."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGES = [HERE.parents[1] / folder for folder in ("studies", "python", "build/dev/python")]


def environment(*first):
    """`first` are more folders to import from."""
    path = os.pathsep.join(map(str, [*first, *PACKAGES]))
    return os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"}


def run_on_two_ranks(script, *arguments):
    """A script of this folder, under torchrun, as two gloo processes on loopback."""
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"
    on_loopback = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    result = subprocess.run(
        [*torchrun, *on_loopback, HERE / script, *map(str, arguments)],
        env=environment() | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, result.stderr


def end_sharded_rank():
    """Ends the process without finalizing Python. A mesh keeps gloo's threads alive after
    destroy_process_group, and one that frees a tensor during finalization aborts the process."""
    os._exit(0)
