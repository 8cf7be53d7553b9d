"""Memory and step time. They need no training, so the batch is random."""

import gc
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import accumulate

import torch

from .ranks import Ranks
from .results import Cost, Costs
from .rows import ROWS
from .setups import Recipe, Setup
from .training import take_gradient

IDLE_LR = 1e-9  # the weights stay ordinary numbers, however many rows step them


def state_bytes(optimizer: torch.optim.Optimizer) -> int:
    """Without the step counts, which are 4 bytes for each tensor."""
    states = optimizer.state.values()
    return sum(array.nbytes for state in states for key, array in state.items() if key != "step")


def peak_bytes(work: Callable[[], object], device: torch.device) -> int:
    """The most that the tensors made by `work` held at once, by PyTorch's allocator."""
    gc.collect()
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        work()
        return int(torch.cuda.max_memory_allocated(device) - before)
    cpu = [torch.profiler.ProfilerActivity.CPU]
    with torch.profiler.profile(activities=cpu, profile_memory=True, acc_events=True) as profiler:
        work()
        gc.collect()
    with tempfile.TemporaryDirectory() as folder:
        profiler.export_chrome_trace(f"{folder}/trace.json")
        with open(f"{folder}/trace.json", "rb") as trace:
            events = [e for e in json.load(trace)["traceEvents"] if e.get("name") == "[memory]"]
    events.sort(key=lambda event: event["ts"])
    return int(max(accumulate(event["args"]["Bytes"] for event in events)))


def measure_costs(
    setup: Setup, recipe: Recipe, classes: int, rows: list[str], rounds: int, ranks: Ranks
) -> Costs:
    """For one rank's part of a batch, without communication."""
    device, size = ranks.device, recipe.batch_size // ranks.count

    def two_steps(row: str) -> None:  # the state exists from the end of the first
        model = setup.model(classes).to(device)
        optimizer = ROWS[row].optimizer(model.parameters(), recipe, IDLE_LR, seed=0)
        for _ in range(2):
            take_gradient(model, setup.random_batch(size, classes, device), ROWS[row].l2(recipe))
            optimizer.step()

    def seconds_for(work: Callable[[], object]) -> float:
        start = ranks.clock()
        work()
        return ranks.clock() - start

    if device.type == "cuda":
        two_steps(rows[0])  # or that row would be charged for cuBLAS's lasting workspace
    peaks = {}
    for row in rows:
        print(f"Measuring the memory of {row}", file=sys.stderr)
        torch.manual_seed(0)
        peaks[row] = peak_bytes(partial(two_steps, row), device)

    print(f"Timing {rounds} rounds", file=sys.stderr)
    model, batch = setup.model(classes).to(device), setup.random_batch(size, classes, device)
    optimizers = {row: ROWS[row].optimizer(model.parameters(), recipe, IDLE_LR, 0) for row in rows}
    gradient = []
    steps: dict[str, list[float]] = {row: [] for row in rows}
    for turn in range(1 + rounds):  # the first allocates
        gradient.append(seconds_for(lambda: take_gradient(model, batch, recipe.l2)))
        first = turn % len(rows)  # whichever follows the backward pass finds the caches cold
        for row in rows[first:] + rows[:first]:
            steps[row].append(seconds_for(optimizers[row].step))
    costs = {row: Cost(state_bytes(optimizers[row]), peaks[row], steps[row][1:]) for row in rows}
    parameters = sum(param.numel() for param in model.parameters())
    return Costs(ranks.describe(), parameters, size, gradient[1:], costs)
