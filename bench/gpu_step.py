"""truestep.optim.AdamW on a GPU, beside PyTorch's fused AdamW, torch.compile and a copy."""

import argparse
import sys
import traceback
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import shapes
import torch
import truestep.optim
import turns

Step = Callable[[], object]
ARRAY_PASSES = 7  # a step reads four arrays, and writes three


class Case(NamedTuple):
    name: str
    shapes: list[shapes.Shape]
    dtype: torch.dtype = torch.float32
    rounding: Any = "nearest"


def cases() -> list[Case]:
    return [
        Case("GPT-2, float32", shapes.gpt2()),
        Case("GPT-2, bfloat16", shapes.gpt2(), torch.bfloat16),
        Case("GPT-2, bfloat16, stochastic", shapes.gpt2(), torch.bfloat16, "stochastic"),
        Case("ResNet-50, float32", shapes.resnet50()),
        Case("400 x 1K, float32", [(1 << 10,)] * 400),
    ]


def seconds_on_gpu(step: Step, repeats: int) -> float:
    """Between two events, so a host that is slower than the device is timed too."""
    step()
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(repeats):
        step()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / 1e3 / repeats


def replay_of(step: Step) -> Step:
    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return lambda: (graph.replay(), step)  # the graph points into what `step` keeps alive


def contenders(case: Case, device: str, compiles: bool) -> dict[str, Step]:
    """They share weights near 0.02 and gradients near 0.001. Each has its own state."""
    torch.manual_seed(0)
    like = {"dtype": case.dtype, "device": device}
    params = [torch.nn.Parameter(0.02 * torch.randn(shape, **like)) for shape in case.shapes]
    for param in params:
        param.grad = 0.001 * torch.randn_like(param)
    ours = partial(truestep.optim.AdamW, params, lr=1e-4, rounding=case.rounding, fused=True)
    theirs = partial(torch.optim.AdamW, params, lr=1e-4)
    source = torch.randn(ARRAY_PASSES * sum(param.numel() for param in params) // 2, **like)
    steps = {
        "ours": ours().step,
        "fused": theirs(fused=True).step,
        "copy": partial(torch.empty_like(source).copy_, source),
    }
    if device == "cuda":
        steps["ours, graph"] = replay_of(ours(capturable=True).step)
        steps["fused, graph"] = replay_of(theirs(fused=True, capturable=True).step)
    if compiles:
        optimizer = theirs()
        steps["compiled"] = torch.compile(lambda: optimizer.step())
    for step in steps.values():
        step()
    return steps


def row_of(case: Case, device: str, compiles: bool, rounds: int) -> str:
    timers = {
        who: partial(seconds_on_gpu, step) if device == "cuda" else turns.timer_of(step)
        for who, step in contenders(case, device, compiles).items()
    }
    seconds = turns.take_turns(timers, rounds)

    def time_of(who: str) -> str:
        return f"{1e6 * median(seconds[who]):.0f}" if who in seconds else ""

    def ratio(peer: str, ours: str = "ours") -> str:
        return f"{turns.ratio(seconds[peer], seconds[ours]):.2f}" if peer in seconds else ""

    eager = time_of("ours"), ratio("fused"), ratio("compiled"), ratio("copy")
    replayed = time_of("ours, graph"), ratio("fused, graph", "ours, graph")
    return f"| {' | '.join((case.name, *eager, *replayed))} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11, help="turns that each contender takes")
    parser.add_argument("--only", nargs="+", metavar="NAME", choices=[x.name for x in cases()])
    parser.add_argument("--compile", action="store_true", help="slow to start, for a long list")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or (arguments.device == "cuda" and not torch.cuda.is_available()):
        parser.error("it needs a GPU that PyTorch can use, and at least one round")
    print(
        "| Case | Ours, µs | Fused | `torch.compile` | Copy | Ours in a graph, µs | Fused in one |"
    )
    print("|---|---|---|---|---|---|---|")
    code = 0
    for case in cases():
        if arguments.only is None or case.name in arguments.only:
            try:
                print(row_of(case, arguments.device, arguments.compile, arguments.rounds))
            except Exception:  # such as a lack of memory, which a smaller case may not meet
                traceback.print_exc()
                code = 1
    return code


if __name__ == "__main__":
    sys.exit(main())
