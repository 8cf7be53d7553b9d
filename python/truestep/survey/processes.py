"""Runs each library's work in processes of its own, so that a crash costs one result."""

import io
import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Event
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_PER_PROCESS = 12  # JAX keeps all that it has compiled


def _keep_prints_out_of_the_table() -> None:
    sys.stdout = io.StringIO()


def new_process() -> ProcessPoolExecutor:
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, spawn, _keep_prints_out_of_the_table)


def run_apart(
    work: Callable[[Task], Result],
    by_library: list[list[Task]],
    jobs: int,
    crashed: Result,
    when_done: Callable[[Task, Result], None],
) -> list[tuple[Task, Result]]:
    """The results are in the tasks' order."""
    stop = Event()

    def run_share(share: list[Task]) -> list[Result]:
        results: list[Result] = []
        while len(results) < len(share) and not stop.is_set():
            with new_process() as process:
                for task in share[len(results) :]:
                    try:
                        results.append(process.submit(work, task).result())
                    except BrokenProcessPool:
                        results.append(crashed)
                    when_done(task, results[-1])
                    if results[-1] is crashed or stop.is_set():
                        break
        return results

    shares: list[list[Task]] = []
    for tasks in filter(None, by_library):
        size = min(_TASKS_PER_PROCESS, -(-len(tasks) // jobs))
        shares += [tasks[first : first + size] for first in range(0, len(tasks), size)]
    with ThreadPoolExecutor(jobs) as pool:
        try:
            parts = list(pool.map(run_share, shares))
        finally:
            stop.set()
    return [
        pair
        for share, part in zip(shares, parts, strict=True)
        for pair in zip(share, part, strict=True)
    ]
