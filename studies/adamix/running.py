"""Runs what is left of a study, in this process or in several, and shows how far it is."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from datetime import timedelta

import torch

from .results import Result, Run
from .study import Study
from .training import Job, train

Finished = Iterator[tuple[Run, Result]]


def _one_by_one(study: Study, job: Job) -> Finished:
    while run := job.ranks.from_first(next(iter(study.ready()), None)):
        yield run, train(job, run)


def follow(job: Job) -> None:
    """What the ranks after the first do."""
    while run := job.ranks.from_first(None):
        train(job, run)


def _start_worker(threads: int) -> None:
    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
    torch.set_num_threads(threads)


def _side_by_side(study: Study, job: Job, workers: int) -> Finished:
    context = multiprocessing.get_context("spawn")  # OpenMP does not survive a fork
    running: dict[Future[Result], Run] = {}
    with ProcessPoolExecutor(workers, context, _start_worker, (torch.get_num_threads(),)) as pool:
        try:
            while (ready := [r for r in study.ready() if r not in running.values()]) or running:
                for run in ready[: workers - len(running)]:
                    running[pool.submit(train, job, run)] = run
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def complete(study: Study, job: Job, workers: int) -> None:
    trials, finals = study.left()
    epochs = trials * job.recipe.tuning_epochs + finals * job.recipe.epochs
    print(
        f"{trials + finals} of {study.size} runs left in {study.folder.path}: {epochs:,} epochs",
        file=sys.stderr,
    )
    start, done = time.monotonic(), 0
    finished = _one_by_one(study, job) if workers == 1 else _side_by_side(study, job, workers)
    for count, (run, result) in enumerate(finished, start=1):
        done += job.recipe.tuning_epochs if run.is_tuning else job.recipe.epochs
        left = (time.monotonic() - start) * (epochs - done) / done * min(1, count / workers)
        stage = "tuning" if run.is_tuning else f"seed {run.seed}"
        outcome = f"{result.validation.accuracy:.2f}% valid" if result.validation else "diverged"
        print(
            f"[{study.size - trials - finals + count}/{study.size}] {run.row}, lr {result.lr:.3g}, "
            f"{stage}: {outcome}; about {timedelta(seconds=max(0, round(left)))} left",
            file=sys.stderr,
        )
