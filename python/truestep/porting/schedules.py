"""Finds a rule's words for a schedule that is given as a function."""

import functools
import itertools
import math
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from truestep.closures import variables_of
from truestep.errors import Unsupported
from truestep.porting.curves import Curve, Fall, Milestones, Periods

# A schedule's value passes through fewer roundings than this, each of a number below its peak.
_ROUNDINGS = 16
_LAST_STEP = 2**24  # float32 counts exactly up to here
_DEPTH = 6
_SAMPLES = 32
LEFT_OUT = "its schedule is left out, and lr is the {}. Give B the schedule yourself"


class Fitted(NamedTuple):
    lr: float
    words: str
    note: str


def _numbers_in(held: Any, depth: int = _DEPTH) -> Iterator[float]:
    """Among an object's attributes, and a function's constants and variables."""
    if isinstance(held, int | float):
        yield held
        return
    parts: list[Any] = []
    if isinstance(held, types.FunctionType):
        code = held.__code__
        named = [held.__globals__.get(name) for name in code.co_names]
        parts = [*code.co_consts, *(held.__defaults__ or ()), *named]
        parts += variables_of(held).values()
    elif isinstance(held, functools.partial):
        parts = [held.func, *held.args, *held.keywords.values()]
    elif isinstance(held, Mapping):
        parts = [*itertools.islice(itertools.chain(*held.items()), 128)]
    elif isinstance(held, list | tuple):
        parts = [*held[:64]]
    elif not isinstance(held, types.ModuleType | type):
        parts = [x for name, x in getattr(held, "__dict__", {}).items() if name != "optimizer"]
        parts.append(vars(type(held)).get("__call__"))
    for part in parts if depth else ():
        yield from _numbers_in(part, depth - 1)


def shortest(value: float, error: float) -> float:
    """The decimal of the fewest digits within `error` of the value."""
    near = (0.0, *(float(f"{value:.{digits}e}") for digits in range(17)))
    return next(one for one in near if abs(one - value) <= error)


class _Reading:
    """Compares a schedule's values with the curves that its own numbers could give."""

    def __init__(self, schedule: Callable[[int], Any], holder: Any, unit: float) -> None:
        self.rate = functools.cache(lambda step: float(schedule(step)))
        self._unit = unit
        numbers = set(_numbers_in(holder))
        held = {int(n) for n in numbers if 1 <= n <= _LAST_STEP and n == int(n)}
        self._counts = sorted({1, *(n + more for n in held for more in (0, -1))} - {0})
        self._steps = sorted({*self._counts, *(n + 1 for n in held), *(2**k for k in range(25))})
        self._factors = sorted(float(x) for x in numbers if 0 < x < 1)

    def highest(self) -> float:
        return max(map(self.rate, [0, *self._steps]))

    def curves(self) -> Iterator[Curve]:
        for warmup in [0, *self._counts]:
            rise = (self.rate(0), self.rate(warmup), warmup)
            rises = rise[0] < rise[1] and self.error(Curve(*rise), warmup) < math.inf
            if warmup and not rises:
                continue
            yield Curve(*rise)
            if rise[1] > 0:
                yield from self._milestones(*rise)
                yield from self._falls(*rise)
                yield from self._periods(*rise)

    def _falls(self, start: float, peak: float, warmup: int) -> Iterator[Curve]:
        ends = {n for n in self._counts if n > warmup} | {warmup + n for n in self._counts}
        for total in sorted(ends):
            for shape in ("linear", "cosine") if self.rate(total) < peak else ():
                yield Fall(start, peak, warmup, self.rate(total), total, shape)

    def _factor_near(self, ratio: float) -> float:
        error = _ROUNDINGS * self._unit * ratio
        own = (x for x in self._factors if abs(x - ratio) <= error)
        return min(own, key=lambda x: abs(x - ratio), default=shortest(ratio, error / 4))

    def _milestones(self, start: float, peak: float, warmup: int) -> Iterator[Curve]:
        later = sorted(
            {n + shift for n in self._steps for shift in (0, warmup) if n + shift > warmup}
        )
        drops, level = [], peak
        for step in later:
            if self.rate(step - 1) != level:
                return  # it has moved at some other step
            if self.rate(step) != level:
                drops.append(step)
                level = self.rate(step)
        if drops and 0 < (ratio := self.rate(drops[0]) / peak) < 1:
            yield Milestones(start, peak, warmup, self._factor_near(ratio), tuple(drops))

    def _periods(self, start: float, peak: float, warmup: int) -> Iterator[Curve]:
        for period in reversed(self._counts):
            if 0 < (ratio := self.rate(warmup + period) / peak) < 1:
                for stairs in (False, True):
                    yield Periods(start, peak, warmup, self._factor_near(ratio), period, stairs)

    def error(self, curve: Curve, last: int = 2 * _LAST_STEP) -> float:
        """The largest up to that step, or infinity if rounding cannot explain it."""
        if isinstance(curve, Periods) and self._unit > 2.0**-53:
            curve = replace(curve, factor=float(np.float32(curve.factor)))  # a power magnifies that
        corners = [0, *curve.corners()]
        steps = [*self._steps, *(n + side for n in corners for side in (-1, 0, 1))]
        for a, b in itertools.pairwise(corners):
            steps += (a + (b - a) * k // _SAMPLES for k in range(_SAMPLES))
        largest = 0.0
        for step in (n for n in steps if 0 <= n <= last):
            largest = max(largest, abs(self.rate(step) - curve.at(step)))
            if largest > _ROUNDINGS * self._unit * curve.peak:
                return math.inf
        return largest

    def rises_again(self, curve: Curve) -> bool:
        """Whether the schedule is the curve and then its mirror image, as PyTorch's cosine is."""
        if not isinstance(curve, Fall) or self.error(curve, curve.total) == math.inf:
            return False
        beyond = ((curve.total - curve.warmup) * k // 4 for k in range(1, 5))
        limit = _ROUNDINGS * self._unit * curve.peak
        return curve.shape == "cosine" and all(
            abs(self.rate(curve.total + n) - curve.at(curve.total - n)) <= limit for n in beyond
        )


def _in_short_decimals(curve: Curve, unit: float) -> Curve:
    def short(value: float) -> float:
        return shortest(value, 4 * unit * curve.peak)

    own = replace(curve, end=short(curve.end)) if isinstance(curve, Fall) else curve
    return replace(own, start=short(curve.start), peak=short(curve.peak))


def without_its_schedule(schedule: Callable[[int], Any], holder: Any, unit: float) -> Fitted:
    """At step 0 a warm-up's lr is 0, so the highest is taken."""
    peak = _Reading(schedule, holder, unit).highest()
    return Fitted(
        shortest(peak, 4 * unit * peak), "", LEFT_OUT.format("highest value that was seen")
    )


def fit(schedule: Callable[[int], Any], holder: Any, unit: float, interval: int = 1) -> Fitted:
    """Its lengths are looked for among the numbers that `holder` keeps. `unit` is the relative
    error of one rounding in the schedule's arithmetic. It advances once in `interval` steps."""
    reading = _Reading(schedule, holder, unit)
    curves = list(reading.curves())
    errors = {x: error for x in curves if (error := reading.error(x)) < math.inf}
    found = min(errors, key=lambda x: (type(x) is not Curve, errors[x]), default=None)
    note = ""
    if found is None:
        found = next(filter(reading.rises_again, curves), None)
        if found is None:
            raise Unsupported(
                "a rule has no words for this schedule: they say a linear warm-up, and then a "
                "cosine, linear or exponential fall, or one in steps of the same factor. Give "
                "scheduler=False to port the rest, and carry the schedule over yourself"
            )
        last = found.corners()[-1] * interval
        note = f". After step {last} its lr rises again, where the rule's stays"
    curve = _in_short_decimals(found, unit).stretched(interval)
    if interval > 1 and not found.is_flat_between_steps():
        raise Unsupported(
            f"the schedule holds lr for {interval} steps at a time along a curve, and a rule's "
            "curves move at every step. For the smooth curve through the same values, give "
            f"diff the rule with lr={curve.peak!r}{curve.words()}"
        )
    seen = reading.rate.cache_info().currsize
    return Fitted(
        curve.peak, curve.words(), f"its schedule was read from its values at {seen} steps{note}"
    )
