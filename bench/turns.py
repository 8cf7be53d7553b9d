"""Contenders take turns, so that each ratio is of neighbours in time."""

import math
import time
from collections.abc import Callable, Mapping
from statistics import median

LEAST_SECONDS = 0.02  # of one sample
Timer = Callable[[int], float]
"""Takes so many steps, and returns the seconds of one."""
Samples = dict[str, list[float]]
"""Each contender's time per step, by round."""


def timer_of(step: Callable[[], object]) -> Timer:
    """For a step that has ended when it returns."""

    def seconds_for(repeats: int) -> float:
        step()  # takes over the cache and the cores from the one before
        start = time.perf_counter()
        for _ in range(repeats):
            step()
        return (time.perf_counter() - start) / repeats

    return seconds_for


def take_turns(timers: Mapping[str, Timer], rounds: int) -> Samples:
    repeats = {who: math.ceil(LEAST_SECONDS / timer(1)) for who, timer in timers.items()}
    samples: Samples = {who: [] for who in timers}
    for _ in range(rounds):
        for who, timer in timers.items():
            time.sleep(LEAST_SECONDS)  # the threads of the one before stop spinning
            samples[who].append(timer(repeats[who]))
    return samples


def ratio(slower: list[float], faster: list[float]) -> float:
    """The median over the rounds."""
    return median(a / b for a, b in zip(slower, faster, strict=True))
