"""A run, and what it measured."""

from dataclasses import dataclass
from typing import NamedTuple

TUNING_SEED = 0  # the seeds that are reported start at 1, so that none was selected for its luck


class Run(NamedTuple):
    row: str
    octaves: float  # lr = the row's guess * 2^octaves
    seed: int

    @property
    def is_tuning(self) -> bool:
        return self.seed == TUNING_SEED

    @property
    def name(self) -> str:
        return f"{self.row}_lr{self.octaves:+}_seed{self.seed}"


class Score(NamedTuple):
    accuracy: float  # percent
    loss: float  # mean cross-entropy, in nats


class Point(NamedTuple):
    step: int
    seconds: float  # of training, without evaluation
    accuracy: float  # on the validation data


@dataclass(frozen=True)
class Result:
    rule: str
    lr: float
    machine: str
    curve: list[Point]
    validation: Score | None  # None if it diverged
    test: Score | None  # None for a tuning run too

    def first_at(self, threshold: float) -> Point | None:
        return next((point for point in self.curve if point.accuracy >= threshold), None)


@dataclass(frozen=True)
class Cost:
    state_bytes: int
    peak_bytes: int
    step_seconds: list[float]  # of the optimizer alone, by round


@dataclass(frozen=True)
class Costs:
    machine: str
    parameters: int
    batch_size: int
    gradient_seconds: list[float]  # forward and backward, by round
    rows: dict[str, Cost]
