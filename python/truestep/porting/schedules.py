"""Finds a rule's words for a schedule that is given as a function."""

import functools
import itertools
import math
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from truestep.errors import Unsupported

# A schedule's value passes through fewer roundings than this, each of a number below its peak.
_ROUNDINGS = 16
_LAST_STEP = 2**24  # float32 counts exactly up to here
_DEPTH = 6
_SAMPLES = 32


class Curve(NamedTuple):
    """As "What surrounds a rule" in docs/library.md has it. `step` counts from 0."""

    start: float
    peak: float
    end: float
    warmup: int
    total: int  # 0 if it never falls
    shape: str

    def at(self, step: int) -> float:
        if step < self.warmup:
            return self.start + (self.peak - self.start) * step / self.warmup
        if not self.total:
            return self.peak
        progress = min(1, (step - self.warmup) / (self.total - self.warmup))
        left = 1 - progress if self.shape == "linear" else (1 + math.cos(math.pi * progress)) / 2
        return self.end + (self.peak - self.end) * left

    @property
    def words(self) -> str:
        rise = f" warmup_steps={self.warmup} start_lr={self.start!r}"
        fall = f" total_steps={self.total} end_lr={self.end!r} lr_curve={self.shape}"
        return (rise if self.warmup else "") + (fall if self.total else "")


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
        parts += [cell.cell_contents for cell in held.__closure__ or ()]
    elif isinstance(held, functools.partial):
        parts = [held.func, *held.args, *held.keywords.values()]
    elif isinstance(held, Mapping | list | tuple):
        parts = [*itertools.islice(held.values() if isinstance(held, Mapping) else held, 64)]
    elif not isinstance(held, types.ModuleType | type):
        parts = [x for name, x in getattr(held, "__dict__", {}).items() if name != "optimizer"]
        parts.append(vars(type(held)).get("__call__"))
    for part in parts if depth else ():
        yield from _numbers_in(part, depth - 1)


def shortest(value: float, error: float) -> float:
    """The decimal of the fewest digits within `error` of the value."""
    near = (0.0, *(float(f"{value:.{digits}e}") for digits in range(17)))
    return next(one for one in near if abs(one - value) <= error)


def _curves(rate: Callable[[int], float], counts: list[int]) -> Iterator[Curve]:
    for warmup in [0, *counts]:
        start, peak = rate(0), rate(warmup)
        if warmup and start >= peak:
            continue
        yield Curve(start, peak, 0, warmup, 0, "")
        for total in sorted({n for n in counts if n > warmup} | {warmup + n for n in counts}):
            for shape in ("linear", "cosine") if rate(total) < peak else ():
                yield Curve(start, peak, rate(total), warmup, total, shape)


def _steps_within(curve: Curve) -> list[int]:
    ends = [0, curve.warmup, max(curve.warmup, curve.total)]
    return [
        a + (b - a) * k // _SAMPLES for a, b in itertools.pairwise(ends) for k in range(_SAMPLES)
    ]


def fit(schedule: Callable[[int], Any], holder: Any, unit: float) -> Fitted:
    """Its lengths are looked for among the numbers that `holder` keeps. `unit` is the relative
    error of one rounding in the schedule's arithmetic."""
    rate = functools.cache(lambda step: float(schedule(step)))
    held = {int(n) for n in _numbers_in(holder) if 1 <= n <= _LAST_STEP and n == int(n)}
    counts = sorted({n - less for n in held for less in (0, 1)} - {0})
    steps = sorted({*counts, *(n + 1 for n in held), *(2**k for k in range(25))})
    found = []
    for curve in _curves(rate, counts):
        limit, span = _ROUNDINGS * unit * curve.peak, curve.total - curve.warmup
        tried = [*(n for n in steps if n <= curve.total or not curve.total), *_steps_within(curve)]
        if any(abs(rate(n) - curve.at(n)) > limit for n in tried):
            continue
        later = [n for n in steps if n > curve.total]
        stays = all(abs(rate(n) - curve.at(n)) <= limit for n in later)
        mirrored = (curve.total + span * k // 4 for k in range(1, 5))  # as PyTorch's cosine is
        if stays or (
            curve.shape == "cosine"
            and all(abs(rate(n) - curve.at(2 * curve.total - n)) <= limit for n in mirrored)
        ):
            error = max(abs(rate(n) - curve.at(n)) for n in tried)
            found.append((not stays, bool(curve.total), error, curve))
    if not found:
        raise Unsupported(
            "the schedule is not a linear warm-up with a cosine or linear fall, which is all that "
            "a rule has words for. Give scheduler=False to port the rest, and carry the schedule "
            "over yourself"
        )
    rises_again, _, _, curve = min(found)
    start, peak, end = (shortest(x, 4 * unit * curve.peak) for x in curve[:3])
    note = f"its schedule was read from its values at {rate.cache_info().currsize} steps"
    if rises_again:
        note += f". After step {curve.total} its lr rises again, where the rule's stays"
    return Fitted(peak, curve._replace(start=start, end=end, peak=peak).words, note)
