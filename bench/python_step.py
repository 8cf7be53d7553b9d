"""truestep.optim.AdamW.step() beside PyTorch's fused AdamW, both called from Python."""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import shapes

LEAST_SECONDS = 0.02  # of one sample
CASES: dict[str, Callable[[], list[shapes.Shape]]] = {
    "400 x 1K": lambda: [(1 << 10,)] * 400,
    "ResNet-50": shapes.resnet50,
    "GPT-2": shapes.gpt2,
}
Samples = dict[str, list[float]]
"""Each contender's seconds per step, by round."""


def seconds_for(optimizer: Any, grads: list[Any], repeats: int) -> float:
    """As in training, each step has new gradient tensors and a new lr. Only `step` is timed."""
    (group,) = optimizer.param_groups
    seconds = []
    for _ in range(1 + repeats):  # the first takes over the cache and the cores
        optimizer.zero_grad()
        for param, grad in zip(group["params"], grads, strict=True):
            param.grad = grad.clone()
        group["lr"] *= 0.9999
        start = time.perf_counter()
        optimizer.step()
        seconds.append(time.perf_counter() - start)
    return sum(seconds[1:]) / repeats


def measure(cases: list[str], rounds: int) -> dict[str, object]:
    import torch
    import truestep.optim

    rows: dict[str, Samples] = {}
    for case in cases:
        print(f"  {case}", file=sys.stderr)
        torch.manual_seed(0)
        params = [torch.nn.Parameter(0.02 * torch.randn(shape)) for shape in CASES[case]()]
        grads = [0.001 * torch.randn(param.shape) for param in params]
        optimizers = {
            "truestep": truestep.optim.AdamW(params, lr=1e-4),
            "PyTorch": torch.optim.AdamW(params, lr=1e-4, fused=True),
        }
        repeats = {
            who: math.ceil(LEAST_SECONDS / seconds_for(optimizer, grads, 1))
            for who, optimizer in optimizers.items()
        }
        rows[case] = {who: [] for who in optimizers}
        for _ in range(rounds):
            for who, optimizer in optimizers.items():
                time.sleep(LEAST_SECONDS)  # the threads of the one before stop spinning
                rows[case][who].append(seconds_for(optimizer, grads, repeats[who]))
    return {"peer": f"PyTorch {torch.__version__}", "rows": rows}


def measured(threads: int, build: Path) -> Any:
    """In a process that has only so many cores."""
    print(f"Threads: {threads}", file=sys.stderr)
    cores = sorted(os.sched_getaffinity(0))[:threads]
    package = os.pathsep.join(
        str(root / "python") for root in (Path(__file__).parent.parent, build)
    )
    output = subprocess.run(
        [sys.executable, "-B", __file__, "--measure", *sys.argv[1:]],
        env=os.environ | {"OMP_NUM_THREADS": str(threads), "PYTHONPATH": package},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    return json.loads(output)


def print_table(runs: dict[int, Any]) -> None:
    """As docs/optim.md has it. Each ratio is of neighbours in time."""
    (peer,) = {run["peer"] for run in runs.values()}
    print(f"| Case | Threads | Ours, ms | {peer}, ms | Ratio | Its quartiles |")
    print("|---|---|---|---|---|---|")
    for case in CASES:
        for threads, run in runs.items():
            if case in run["rows"]:
                print(f"| {case} | {threads} | {cells_of(run['rows'][case])} |")


def cells_of(seconds: Samples) -> str:
    ours, theirs = seconds["truestep"], seconds["PyTorch"]
    ratios = sorted(a / b for a, b in zip(theirs, ours, strict=True))
    quarter = len(ratios) // 4
    return (
        f"{1e3 * median(ours):.2f} | {1e3 * median(theirs):.2f} | {median(ratios):.2f} "
        f"| {ratios[quarter]:.2f} to {ratios[-1 - quarter]:.2f}"
    )


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(prog="bench/run optim", description=__doc__)
    parser.add_argument("--build", required=True, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2][:cores], metavar="N")
    parser.add_argument("--rounds", type=int, default=21, help="turns that each contender takes")
    parser.add_argument("--only", default="", help="the cases whose name has this, such as GPT")
    arguments = parser.parse_args()
    cases = [case for case in CASES if arguments.only in case]
    if arguments.measure:
        return json.dump(measure(cases, arguments.rounds), sys.stdout)
    if arguments.rounds < 1 or not all(1 <= threads <= cores for threads in arguments.threads):
        parser.error(f"--rounds must be at least 1, and --threads from 1 to {cores}")
    if not cases:
        parser.error(f"no case has {arguments.only!r} in its name")
    print_table({threads: measured(threads, arguments.build) for threads in arguments.threads})


if __name__ == "__main__":
    main()
