"""AdaGrad-Scalar's norm, across calls, groups and ranks."""

from collections.abc import Sequence

import torch
from _truestep import kernels

from truestep.errors import Unsupported
from truestep.optim._launch import Launch
from truestep.optim._shards import add_over_shards, is_flattened
from truestep.optim._storage import Group


def squared_norms(groups: Sequence[Group], launches: Sequence[Launch]) -> torch.Tensor:
    """What each parameter's sum grows by at this step."""
    params = [param for group in groups for param in group["params"]]
    if any(map(is_flattened, params)):
        raise Unsupported(
            "FSDP1 gives each rank a flat part of the model, and a norm needs whole tensors. "
            "Use fully_shard (FSDP2), or DistributedDataParallel"
        )
    norms = torch.zeros(len(params), dtype=torch.float64, device="cpu")
    for launch in launches:
        norms[launch.call.places] = launch.squared_norms()
    add_over_shards(params, norms)
    scopes = (group["norm_scope"] for group in groups for _ in group["params"])
    shared = [place for place, scope in enumerate(scopes) if scope == "global"]
    norms[shared] = kernels.sum_in_order(norms[shared].tolist())
    return norms
