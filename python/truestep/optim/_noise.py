"""A seed for each tensor, which replicas and reruns share, and a rebuilt optimizer does not."""

import hashlib

import torch
from torch.utils.weak import WeakIdKeyDictionary

from truestep.optim._shards import is_a_shard

_SAMPLE = 256
_optimizers_before = WeakIdKeyDictionary()


def is_a_seed(value: object) -> bool:
    """PyTorch's classes cast one to the parameter's dtype as they load it."""
    return isinstance(value, torch.Tensor) and value.dtype == torch.int64 and value.dim() == 0


def new_seed(param: torch.Tensor) -> torch.Tensor:
    """From how many optimizers have stepped this object, and, since a copy of a model starts that
    count again, from its values and its gradient. Those differ between the shards of a tensor,
    whose checkpoint has room for only one seed."""
    digest = hashlib.blake2b(str(_optimizers_before.get(param, 0)).encode(), digest_size=7)
    if not is_a_shard(param) and param.numel() > 0:
        count = min(_SAMPLE, param.numel())
        places = torch.arange(count, device=param.device) * (param.numel() // count)
        words = param.detach().resolve_neg().view(getattr(torch, f"int{8 * param.element_size()}"))
        samples = param.take(places), param.grad.take(places)
        parts = *samples, words.sum(dtype=words.dtype), torch.stack(param.grad.aminmax())
        for part in parts:  # each is exact, so replicas agree however they add
            digest.update(repr(part.tolist()).encode())
    return torch.tensor(int.from_bytes(digest.digest()), device="cpu")


def count_an_optimizer(param: torch.Tensor) -> None:
    _optimizers_before[param] = _optimizers_before.get(param, 0) + 1
