"""Which steps are sampled in every job. It depends on the count alone, so all ranks agree."""

WINDOW_STEPS = 3
_GOLDEN = 0x9E3779B97F4A7C15  # the golden ratio's fraction, in 64 bits


def _start(block: int, every: int) -> int:
    """An irrational number times the squares is equidistributed along every arithmetic progression
    (Weyl), so windows keep meeting each phase of each period. Its plain multiples are too, but
    they stay in step with some periods for thousands of windows."""
    return block * every + (block**2 * _GOLDEN % 2**64 * every >> 64)


def is_in_a_window(steps_taken: int, every: int) -> bool:
    """One window begins in each block of `every` steps, the first at the first step."""
    block = steps_taken // every
    starts = (_start(one, every) for one in range(max(block - 1, 0), block + 1))
    return every <= WINDOW_STEPS or any(0 <= steps_taken - at < WINDOW_STEPS for at in starts)
