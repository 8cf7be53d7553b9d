"""Sharded parameters: mostly DTensors, as FSDP2 and tensor parallelism make them."""

import sys
import traceback
from collections import defaultdict
from collections.abc import Sequence

import torch

from truestep.errors import InputError, Unsupported


def is_distributed(value: object) -> bool:
    # Importing the module is slow, and whoever has a DTensor has done so.
    module = sys.modules.get("torch.distributed.tensor")
    return module is not None and isinstance(value, module.DTensor)


def _has_other_ranks() -> bool:
    distributed = torch.distributed
    return bool(
        distributed.is_available()
        and distributed.is_initialized()
        and distributed.get_world_size() > 1
    )


def is_flattened(param: torch.Tensor) -> bool:
    """Whether FSDP1 has made it a plain tensor that holds only this rank's part."""
    is_marked = getattr(param, "_fsdp_flattened", False) or getattr(param, "_is_flat_param", False)
    return bool(is_marked) and _has_other_ranks()


def is_a_shard(param: torch.Tensor) -> bool:
    return is_distributed(param) or is_flattened(param)


def is_being_built_by_zero() -> bool:
    """ZeroRedundancyOptimizer leaves no mark on the tensors, so only the callers can tell."""
    callers = {frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None)}
    return "torch.distributed.optim.zero_redundancy_optimizer" in callers and _has_other_ranks()


def _sharded_dims(param: torch.Tensor) -> tuple[int, ...]:
    """Of its mesh."""
    return tuple(dim for dim, placed in enumerate(param.placements) if not placed.is_replicate())


def shard_number(name: str, param: torch.Tensor) -> int:
    """Replicas of a shard have the same, and so the same noise."""
    if any(placed.is_partial() for placed in param.placements):
        raise Unsupported(f"{name} is a partial sum: it must be sharded or replicated")
    mesh = param.device_mesh
    number = 0
    if (coordinate := mesh.get_coordinate()) is not None:
        for dim in _sharded_dims(param):
            number = number * mesh.size(dim) + coordinate[dim]
    return number


def local_part(name: str, tensor: torch.Tensor, param: torch.Tensor) -> torch.Tensor:
    """Of a tensor that must be spread as the parameter is."""
    if not is_distributed(tensor) or tensor.device_mesh != param.device_mesh:
        raise InputError(f"{name} is not a DTensor on its parameter's mesh")
    if tensor.placements != param.placements:
        raise InputError(f"{name} is placed as {tensor.placements}, not {param.placements}")
    return tensor.to_local()


def local_gradient(name: str, param: torch.Tensor) -> torch.Tensor:
    """Tensor parallelism leaves some gradients as partial sums."""
    grad = param.grad
    if is_distributed(grad) and grad.placements != param.placements:
        grad = grad.redistribute(placements=param.placements)
    return local_part(name, grad, param)


def add_over_shards(params: Sequence[torch.Tensor], values: torch.Tensor) -> None:
    """Adds each sharded parameter's value over its shards, so a replica is counted once."""
    places = defaultdict(list)
    for place, param in enumerate(params):
        if is_distributed(param) and param.device_mesh.get_coordinate() is not None:
            for dim in _sharded_dims(param):
                places[param.device_mesh, dim].append(place)
    for (mesh, dim), sharded in places.items():
        sums = values[sharded].to(mesh.device_type)
        torch.distributed.all_reduce(sums, group=mesh.get_group(dim))
        values[sharded] = sums.cpu()
