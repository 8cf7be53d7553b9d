"""The search for a learning rate. Every row gets the same number of trials."""

import math
from collections.abc import Mapping

from .results import Score

STRIDE = 2.0  # octaves
OPENING = (0.0, -STRIDE, STRIDE)
Trials = Mapping[float, Score | None]
"""Validation scores by octaves from the guess; None where the run diverged."""


def _merit(trials: Trials, octaves: float) -> tuple[float, float, float]:
    score = trials[octaves]
    return (score.accuracy, -score.loss, -octaves) if score else (-math.inf, 0, -octaves)


def best(trials: Trials) -> float:
    """By accuracy, then loss. If all diverged it is the lowest, so the search goes down."""
    return max(trials, key=lambda octaves: _merit(trials, octaves))


def is_bracketed(trials: Trials) -> bool:
    return min(trials) < best(trials) < max(trials)


def next_trial(trials: Trials) -> float:
    """Goes outward while the best is at an end. Then it halves the wider gap beside the best,
    or of two equal gaps the one towards the better neighbour."""
    for octaves in OPENING:
        if octaves not in trials:
            return octaves
    centre = best(trials)
    if not is_bracketed(trials):
        return centre + (STRIDE if centre == max(trials) else -STRIDE)
    neighbours = max(o for o in trials if o < centre), min(o for o in trials if o > centre)
    farther = max(neighbours, key=lambda o: (abs(o - centre), _merit(trials, o)))
    return (centre + farther) / 2
