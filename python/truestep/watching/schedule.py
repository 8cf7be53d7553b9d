"""Which steps are sampled in every job. It depends on the count alone, so all ranks agree."""

import math

WINDOW_STEPS = 3
_GOLDEN = (math.sqrt(5) - 1) / 2


def _start(block: int, every: int) -> int:
    """The multiples of an irrational number are equidistributed along every arithmetic progression
    (Weyl). So windows keep meeting each phase of each period, which a fixed stride does not."""
    return block * every + int(block * _GOLDEN % 1 * every)


def is_in_a_window(steps_taken: int, every: int) -> bool:
    """One window begins in each block of `every` steps, the first at the first step."""
    block = steps_taken // every
    starts = (_start(one, every) for one in range(max(block - 1, 0), block + 1))
    return every <= WINDOW_STEPS or any(0 <= steps_taken - at < WINDOW_STEPS for at in starts)
