"""Whether a difference between two rows exceeds the spread between their seeds."""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from scipy import stats


class Difference(NamedTuple):
    mean: float
    margin: float | None  # half the width of the interval; None if the seeds show no spread

    @property
    def exceeds_the_spread(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin


def difference(first: Sequence[float], second: Sequence[float]) -> Difference:
    """With Welch's 95% interval, which assumes normal samples but not equal variances."""
    mean = fmean(first) - fmean(second)
    if min(len(first), len(second)) < 2:
        return Difference(mean, None)
    errors = [(variance(sample) / len(sample), len(sample)) for sample in (first, second)]
    if (total := sum(error for error, _ in errors)) == 0:
        return Difference(mean, None)
    freedom = total**2 / sum(error**2 / (size - 1) for error, size in errors)
    return Difference(mean, float(stats.t.ppf(0.975, freedom)) * math.sqrt(total))
