"""Which runs a study has, and which can start now. All of it follows from the folder."""

from dataclasses import dataclass

from . import tuning
from .folder import Folder
from .results import TUNING_SEED, Result, Run


@dataclass(frozen=True)
class Study:
    folder: Folder
    rows: list[str]
    trials: int
    seeds: int

    @property
    def size(self) -> int:
        return len(self.rows) * (self.trials + self.seeds)

    def tuned(self, row: str) -> dict[float, Result]:
        """Replays the search as far as its runs are finished."""
        finished: dict[float, Result] = {}
        while len(finished) < self.trials:
            octaves = tuning.next_trial(scores(finished))
            if not (result := self.folder.result(Run(row, octaves, TUNING_SEED))):
                break
            finished[octaves] = result
        return finished

    def final_runs(self, row: str) -> list[Run]:
        tuned = self.tuned(row)
        if len(tuned) < self.trials:
            return []
        return [Run(row, tuning.best(scores(tuned)), seed + 1) for seed in range(self.seeds)]

    def finals(self, row: str) -> list[Result]:
        return [result for run in self.final_runs(row) if (result := self.folder.result(run))]

    def left(self) -> tuple[int, int]:
        """How many tuning runs, and how many final ones."""
        trials = sum(self.trials - len(self.tuned(row)) for row in self.rows)
        return trials, sum(self.seeds - len(self.finals(row)) for row in self.rows)

    def ready(self) -> list[Run]:
        """The rows take turns, so that a drift in the machine's speed favours none."""
        turns: list[tuple[int, Run]] = []
        for row in self.rows:
            if len(tuned := self.tuned(row)) < self.trials:
                turns.append((len(tuned), Run(row, tuning.next_trial(scores(tuned)), TUNING_SEED)))
            left = (run for run in self.final_runs(row) if not self.folder.result(run))
            turns += [(self.trials + run.seed, run) for run in left]
        return [run for _, run in sorted(turns, key=lambda turn: turn[0])]


def scores(tuned: dict[float, Result]) -> tuning.Trials:
    return {octaves: result.validation for octaves, result in tuned.items()}
