"""Brings together the ledgers of a torch.distributed job."""

import time
from typing import Any

import torch.distributed as dist

from truestep.watching.ledger import Ledger
from truestep.watching.wording import Doubt

_ARRIVALS = "truestep/watch/arrivals"
_POLL_SECONDS = 0.01


def count() -> int:
    return int(dist.get_world_size()) if dist.is_available() and dist.is_initialized() else 1


def own() -> int:
    return int(dist.get_rank()) if count() > 1 else 0


def _all_arrive(timeout: float) -> bool:
    """A barrier that a rank can leave. A collective that only rank 0 called would hang the job."""
    store = dist.distributed_c10d._get_default_store()
    deadline, arrived = time.monotonic() + timeout, store.add(_ARRIVALS, 1)
    goal = -(-arrived // count()) * count()
    while arrived < goal:
        if time.monotonic() >= deadline and _leaves(store, arrived):
            return False
        time.sleep(_POLL_SECONDS)
        arrived = store.add(_ARRIVALS, 0)
    return True


def _leaves(store: Any, arrived: int) -> bool:
    """Takes back an arrival, unless the count has moved. Zeros mark whose write it was."""
    fewer = "0" * (own() + 1) + str(arrived - 1)
    seen = store.get(_ARRIVALS).decode()
    return int(seen) == arrived and store.compare_set(_ARRIVALS, seen, fewer).decode() == fewer


def gather(
    ledger: Ledger, ranks_watched: int, timeout: float
) -> tuple[dict[int, Ledger], Doubt | None]:
    """The ledgers by rank, and the reason if some are missing."""
    if count() == 1:
        why = "the process group was destroyed before report() was called"
        doubt = Doubt(why, "Call report() before that, on every rank.")
        return {ledger.rank: ledger}, doubt if ranks_watched > 1 else None
    if not _all_arrive(timeout):
        why = f"not every rank called report() within {timeout:g} s"
        return {own(): ledger}, Doubt(why, "Call it on every rank, or give merge=False.")
    ledgers: list[Any] = [None] * count()
    dist.all_gather_object(ledgers, ledger)
    return dict(enumerate(ledgers)), None
