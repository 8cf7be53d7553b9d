"""The schedules that a rule has words for, as "What surrounds a rule" in docs/library.md has them.

A step counts from 0.
"""

import bisect
import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Curve:
    """A warm-up, and then a constant."""

    start: float
    peak: float
    warmup: int

    def at(self, step: int) -> float:
        if step < self.warmup:
            return self.start + (self.peak - self.start) * step / self.warmup
        return self.after_the_warmup(step)

    def after_the_warmup(self, step: int) -> float:
        return self.peak

    def corners(self) -> list[int]:
        """The steps at which it bends or jumps."""
        return [self.warmup]

    def words(self) -> str:
        return f" warmup_steps={self.warmup} start_lr={self.start!r}" if self.warmup else ""

    def stretched(self, times: int) -> "Curve":
        """The curve that has this one's value for step k at step k * times."""
        return replace(self, warmup=self.warmup * times)

    def is_flat_between_steps(self) -> bool:
        """Whether a stretched curve holds each value until the next."""
        return not self.warmup


@dataclass(frozen=True)
class Fall(Curve):
    end: float
    total: int
    shape: str

    def after_the_warmup(self, step: int) -> float:
        progress = min(1, (step - self.warmup) / (self.total - self.warmup))
        left = 1 - progress if self.shape == "linear" else (1 + math.cos(math.pi * progress)) / 2
        return self.end + (self.peak - self.end) * left

    def corners(self) -> list[int]:
        return [self.warmup, self.total]

    def words(self) -> str:
        fall = f" total_steps={self.total} end_lr={self.end!r} lr_curve={self.shape}"
        return super().words() + fall

    def stretched(self, times: int) -> Curve:
        return replace(self, warmup=self.warmup * times, total=self.total * times)

    def is_flat_between_steps(self) -> bool:
        return False


@dataclass(frozen=True)
class Milestones(Curve):
    factor: float
    steps: tuple[int, ...]

    def after_the_warmup(self, step: int) -> float:
        return self.peak * self.factor ** bisect.bisect_right(self.steps, step)

    def corners(self) -> list[int]:
        return [self.warmup, *self.steps]

    def words(self) -> str:
        drops = f" lr_factor={self.factor!r} milestones={','.join(map(str, self.steps))}"
        return super().words() + drops

    def stretched(self, times: int) -> Curve:
        return replace(self, warmup=self.warmup * times, steps=tuple(n * times for n in self.steps))


@dataclass(frozen=True)
class Periods(Curve):
    factor: float
    period: int
    is_staircase: bool

    def after_the_warmup(self, step: int) -> float:
        periods = (step - self.warmup) / self.period
        return self.peak * math.pow(self.factor, periods // 1 if self.is_staircase else periods)

    def corners(self) -> list[int]:
        return [self.warmup + k * self.period for k in range(8)]

    def words(self) -> str:
        stairs = " staircase=true" if self.is_staircase else ""
        return f"{super().words()} lr_factor={self.factor!r} lr_period={self.period}{stairs}"

    def stretched(self, times: int) -> Curve:
        return replace(
            self,
            warmup=self.warmup * times,
            period=self.period * times,
            is_staircase=self.is_staircase or (self.period == 1 and times > 1),
        )

    def is_flat_between_steps(self) -> bool:
        return not self.warmup and (self.is_staircase or self.period == 1)
