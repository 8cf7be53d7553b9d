"""One run: an optimizer, a learning rate and a seed."""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch.utils.data import DataLoader

from .data import Dataset, Splits
from .folder import Folder
from .models import Batch, Model
from .ranks import Ranks
from .results import Point, Result, Run, Score
from .rows import ROWS
from .setups import SETUPS, Recipe

SECONDS_BETWEEN_LINES = 60


@cache
def _splits(setup: str, data: Path, examples: int | None) -> Splits:
    return SETUPS[setup].read(data).at_most(examples)


@dataclass(frozen=True)
class Job:
    """What all the runs of a study share. It is small, to be sent to worker processes."""

    setup: str
    recipe: Recipe
    data: Path
    folder: Folder
    ranks: Ranks
    loaders: int = 0

    @property
    def splits(self) -> Splits:
        return _splits(self.setup, self.data, self.recipe.examples)

    def batches(self, dataset: Dataset, indices: Iterable[torch.Tensor]) -> Iterator[Batch]:
        """This rank's part of each batch."""
        parts = [batch[self.ranks.rank :: self.ranks.count].tolist() for batch in indices]
        for inputs, targets in DataLoader(
            dataset,
            batch_sampler=[part for part in parts if part],
            num_workers=self.loaders,
            pin_memory=self.ranks.device.type == "cuda",
            # Its own generator, or an evaluation would change the noise of the steps after it.
            generator=torch.Generator().manual_seed(torch.initial_seed()),
        ):
            yield inputs.to(self.ranks.device), targets.to(self.ranks.device)


def lr_factor(step: int, steps: int, warm_up: float) -> float:
    """For step 1 to `steps`. It is never 0, so no step is wasted."""
    rising = math.ceil(warm_up * steps)
    if step <= rising:
        return step / rising
    return (1 + math.cos(math.pi * (step - rising) / (steps + 1 - rising))) / 2


def take_gradient(model: torch.nn.Module, batch: Batch, l2: float) -> None:
    model.zero_grad()
    model(*batch).backward()
    if l2:
        params = [param for param in model.parameters() if param.grad is not None]
        torch._foreach_add_([p.grad for p in params], [p.detach() for p in params], alpha=l2)


def evaluate(job: Job, model: Model, dataset: Dataset) -> Score | None:
    """On every example once. None if the loss is not finite."""
    job.ranks.share_buffers(model)
    model.eval()
    totals = torch.zeros(3, dtype=torch.float64, device=job.ranks.device)
    indices = torch.arange(len(dataset)).split(job.recipe.batch_size)
    with torch.no_grad():
        for inputs, targets in job.batches(dataset, indices):
            for place, value in enumerate((*model.judge(inputs, targets), targets.numel())):
                totals[place] += value
    model.train()
    loss, right, count = job.ranks.sum(totals).tolist()
    return Score(100 * right / count, loss / count) if math.isfinite(loss) else None


class Training:
    def __init__(self, job: Job, run: Run) -> None:
        self.job, self.run, self.row = job, run, ROWS[run.row]
        recipe = job.recipe
        self.epochs = recipe.tuning_epochs if run.is_tuning else recipe.epochs
        self.steps_per_epoch = len(job.splits.train) // recipe.batch_size
        self.lr = self.row.guess(recipe) * 2**run.octaves
        torch.manual_seed(run.seed)
        self.model = SETUPS[job.setup].model(job.splits.classes).to(job.ranks.device)
        self.optimizer = self.row.optimizer(self.model.parameters(), recipe, self.lr, run.seed)
        self.rule = self.optimizer.rule(self.optimizer.param_groups[0])
        self.machine = job.ranks.describe() + (f", loaders={job.loaders}" if job.loaders else "")
        self.step, self.seconds = 0, 0.0
        self.curve: list[Point] = []
        self.validation: Score | None = None
        self.last_line = time.monotonic()

    def finish(self) -> Result:
        """Goes on from the last checkpoint, if there is one."""
        self._resume()
        replica = self.job.ranks.replicated(self.model)
        for epoch in range(self.step // self.steps_per_epoch, self.epochs):
            self._train_epoch(replica, epoch)
            if self.validation is None:
                break
            if epoch + 1 < self.epochs:
                self._save()
        is_tested = self.validation and not self.run.is_tuning
        test = evaluate(self.job, self.model, self.job.splits.test) if is_tested else None
        return Result(self.rule, self.lr, self.machine, self.curve, self.validation, test)

    def _train_epoch(self, replica: torch.nn.Module, epoch: int) -> None:
        job, recipe, steps = self.job, self.job.recipe, self.steps_per_epoch
        # The noise depends on the seed and the epoch alone: rows share it, and a resume repeats it.
        order_seed = hash((self.run.seed, epoch)) % 2**32
        order = torch.randperm(len(job.splits.train), generator=torch.manual_seed(order_seed))
        torch.manual_seed(hash((order_seed, job.ranks.rank)) % 2**32)
        evaluations = 1 if self.run.is_tuning else recipe.evaluations
        pauses = {math.ceil(steps * (k + 1) / evaluations) for k in range(evaluations)}

        start = job.ranks.clock()
        batches = job.batches(job.splits.train, order.split(recipe.batch_size)[:steps])
        for done, batch in enumerate(batches, start=1):
            self.step += 1
            factor = lr_factor(self.step, self.epochs * steps, recipe.warm_up)
            self.optimizer.param_groups[0]["lr"] = self.lr * factor
            take_gradient(replica, batch, self.row.l2(recipe))
            self.optimizer.step()
            self._show_progress()
            if done in pauses:
                self.seconds += job.ranks.clock() - start
                self.validation = evaluate(job, self.model, job.splits.validation)
                if self.validation is None:
                    return
                self.curve.append(Point(self.step, self.seconds, self.validation.accuracy))
                start = job.ranks.clock()

    def _show_progress(self) -> None:
        if self.job.ranks.rank == 0 and time.monotonic() > self.last_line + SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            total = self.epochs * self.steps_per_epoch
            print(f"    {self.run.name}: step {self.step:,} of {total:,}", file=sys.stderr)

    def _save(self) -> None:
        if self.job.ranks.rank == 0:
            checkpoint = {
                "model": self.model.state_dict(),
                "optimizer": self.optimizer.state_dict(),
                "machine": self.machine,
                "curve": [tuple(point) for point in self.curve],
            }
            self.job.folder.save_checkpoint(self.run, checkpoint)

    def _resume(self) -> None:
        saved = self.job.folder.checkpoint(self.run) if self.job.ranks.rank == 0 else None
        if checkpoint := self.job.ranks.from_first(saved):
            self.model.load_state_dict(checkpoint["model"])
            self.optimizer.load_state_dict(checkpoint["optimizer"])
            self.curve = [Point(*point) for point in checkpoint["curve"]]
            self.step, self.seconds, _ = self.curve[-1]
            if checkpoint["machine"] != self.machine:
                self.machine = f"{checkpoint['machine']}, then {self.machine}"


def train(job: Job, run: Run) -> Result:
    result = Training(job, run).finish()
    if job.ranks.rank == 0:
        job.folder.finish(run, result)
    return result
