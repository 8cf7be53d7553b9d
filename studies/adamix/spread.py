"""Whether a difference between two rows exceeds the spread between their seeds."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import stats


class Difference(NamedTuple):
    mean: float
    margin: float | None  # half the width of the interval; None if the seeds show no spread

    @property
    def exceeds_the_spread(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin


def difference(first: Sequence[float], second: Sequence[float]) -> Difference:
    """With Student's 95% interval. Seeds are paired: rows share their weights and batches."""
    gaps = [one - other for one, other in zip(first, second, strict=True)]
    if len(set(gaps)) < 2:
        return Difference(fmean(gaps), None)
    error = stdev(gaps) / math.sqrt(len(gaps))
    return Difference(fmean(gaps), float(stats.t.ppf(0.975, len(gaps) - 1)) * error)
