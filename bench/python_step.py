"""truestep.optim.AdamW.step() beside PyTorch's fused AdamW, both called from Python."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import shapes
import turns

CASES: dict[str, Callable[[], list[shapes.Shape]]] = {
    "400 x 1K": lambda: [(1 << 10,)] * 400,
    "ResNet-50": shapes.resnet50,
    "GPT-2": shapes.gpt2,
}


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

    rows: dict[str, turns.Samples] = {}
    for case in cases:
        print(f"  {case}", file=sys.stderr)
        torch.manual_seed(0)
        params = [torch.nn.Parameter(0.02 * torch.randn(shape)) for shape in CASES[case]()]
        grads = [0.001 * torch.randn(param.shape) for param in params]
        optimizers = {
            "truestep": truestep.optim.AdamW(params, lr=1e-4),
            "PyTorch": torch.optim.AdamW(params, lr=1e-4, fused=True),
        }
        timers = {who: partial(seconds_for, each, grads) for who, each in optimizers.items()}
        rows[case] = turns.take_turns(timers, rounds)
    return {"peer": f"PyTorch {torch.__version__}", "rows": rows}


def measured(threads: int, build: Path) -> Any:
    package = os.pathsep.join(
        str(root / "python") for root in (Path(__file__).parent.parent, build)
    )
    return turns.run_on(threads, (__file__, "--measure", *sys.argv[1:]), PYTHONPATH=package)


def print_table(runs: dict[int, Any]) -> None:
    """As docs/optim.md has it."""
    (peer,) = {run["peer"] for run in runs.values()}
    print(f"| Case | Threads | Ours, ms | {peer}, ms | Ratio | Its quartiles |")
    print("|---|---|---|---|---|---|")
    for case in CASES:
        for threads, run in runs.items():
            if case in run["rows"]:
                print(f"| {case} | {threads} | {cells_of(run['rows'][case])} |")


def cells_of(seconds: turns.Samples) -> str:
    ours, theirs = seconds["truestep"], seconds["PyTorch"]
    ratios = turns.ratios(theirs, ours)
    quarter = len(ratios) // 4
    return (
        f"{1e3 * median(ours):.2f} | {1e3 * median(theirs):.2f} | {median(ratios):.2f} "
        f"| {ratios[quarter]:.2f} to {ratios[-1 - quarter]:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run optim", description=__doc__)
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = turns.parse_arguments(parser, rounds=21, case="GPT")
    cases = [case for case in CASES if arguments.only in case]
    if arguments.measure:
        return json.dump(measure(cases, arguments.rounds), sys.stdout)
    if not cases:
        parser.error(f"no case has {arguments.only!r} in its name")
    print_table({threads: measured(threads, arguments.build) for threads in arguments.threads})


if __name__ == "__main__":
    main()
