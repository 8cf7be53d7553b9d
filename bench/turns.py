"""Contenders take turns, in a process that has only as many cores as threads."""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

LEAST_SECONDS = 0.02  # of one sample
Timer = Callable[[int], float]
"""Takes so many steps, and returns the seconds of one."""
Samples = dict[str, list[float]]
"""Each contender's time per step, by round."""


def take_turns(timers: Mapping[str, Timer], rounds: int) -> Samples:
    repeats = {who: math.ceil(LEAST_SECONDS / timer(1)) for who, timer in timers.items()}
    samples: Samples = {who: [] for who in timers}
    for _ in range(rounds):
        for who, timer in timers.items():
            time.sleep(LEAST_SECONDS)  # the threads of the one before stop spinning
            samples[who].append(timer(repeats[who]))
    return samples


def ratios(slower: list[float], faster: list[float]) -> list[float]:
    """In order of size. Each is of neighbours in time."""
    return sorted(a / b for a, b in zip(slower, faster, strict=True))


def run_on(threads: int, script: Sequence[str | Path], **variables: str) -> Any:
    """The JSON that the script prints. XLA would take as many cores as it finds."""
    print(f"Threads: {threads}", file=sys.stderr)
    cores = sorted(os.sched_getaffinity(0))[:threads]
    output = subprocess.run(
        [sys.executable, "-B", *script],
        env=os.environ | {"OMP_NUM_THREADS": str(threads)} | variables,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    return json.loads(output)


def parse_arguments(parser: argparse.ArgumentParser, rounds: int, case: str) -> argparse.Namespace:
    """The parser's own, and those of every benchmark."""
    cores = len(os.sched_getaffinity(0))
    parser.add_argument("--build", required=True, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2][:cores], metavar="N")
    parser.add_argument(
        "--rounds", type=int, default=rounds, help="turns that each contender takes"
    )
    parser.add_argument("--only", default="", help=f"the cases whose name has this, such as {case}")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not all(1 <= threads <= cores for threads in arguments.threads):
        parser.error(f"--rounds must be at least 1, and --threads from 1 to {cores}")
    return arguments
