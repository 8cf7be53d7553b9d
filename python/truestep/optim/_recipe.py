"""What a parameter group asks of the kernels."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from _truestep import kernels

from truestep.errors import InputError, Unsupported
from truestep.graphs import is_capturing
from truestep.optim._devices import takes_cuda_path
from truestep.optim._storage import DTYPES, FORMATS, Storage

_storage_for = functools.lru_cache(maxsize=256)(kernels.storage_for)


@dataclass(slots=True)
class Recipe:
    dialect: str
    storage: Storage
    settings: dict[str, float]
    """What may change at every step, by the rule string's names."""
    keys: dict[str, str]
    """For each state array that the step needs, the kernels' name and the state_dict's."""
    options: dict[str, object] = field(default_factory=dict)
    """The rule string's other words."""
    counts_steps: bool = True
    """If not, a tensor still has a count if it draws noise, which must differ at each step."""
    initial_v: float = 0.0
    stays_on_device: bool = False
    """Whether CUDA parameters keep their counts beside them, and take scalars without a wait."""
    device_lr: torch.Tensor | None = None
    """Stands for the lr in `settings`."""

    @property
    def takes_a_norm(self) -> bool:
        return "norm_scope" in self.options

    @property
    def rule_without_settings(self) -> str:
        words = "".join([f" {key}={value}" for key, value in self.options.items()])
        return self.dialect + words.lower() + self.storage.profile

    def rule(self, dtype: torch.dtype = torch.float32) -> str:
        """For parameters of this dtype. It refuses a setting that is out of range."""
        words = "".join(f" {name}={value!r}" for name, value in self.settings.items())
        return kernels.complete_rule(self.rule_without_settings + words, FORMATS[dtype])

    def state_dtype(self, param: torch.Tensor) -> torch.dtype:
        if param.dtype not in FORMATS:  # it can only be frozen
            return param.dtype
        return DTYPES[_storage_for(self.rule_without_settings, FORMATS[param.dtype])[0]]

    def draws_noise(self, param: torch.Tensor) -> bool:
        return _storage_for(self.rule_without_settings, FORMATS[param.dtype])[1]

    def shape_of_state(self, param: torch.Tensor) -> torch.Size:
        return torch.Size() if self.takes_a_norm else param.shape

    def placed_count(self, name: str, value: Any, param: torch.Tensor) -> torch.Tensor:
        """A step count, where the kernels take it. On a device no one sees float32 run out."""
        if not (self.stays_on_device and takes_cuda_path(param)):
            return _host_count(name, value)
        if type(value) is torch.Tensor and value.shape == () and takes_cuda_path(value):
            return value.to(param.device, torch.float64)
        count = float(_host_count(name, value))
        return torch.full((), count, dtype=torch.float64, device=param.device)

    def new_state(self, slot: str, param: torch.Tensor) -> torch.Tensor:
        value = self.initial_v if slot == "v" else 0.0
        dtype = self.state_dtype(param)
        if self.takes_a_norm:
            return torch.full((), value, dtype=dtype, device=param.device)
        return torch.full_like(param, value, dtype=dtype)


def number(name: str, value: Any) -> float:
    if isinstance(value, float):
        return float(value)
    if isinstance(value, torch.Tensor) and value.numel() == 1:
        if value.is_cuda and is_capturing():
            raise Unsupported(
                f"{name} is a CUDA tensor, which cannot be read while a graph is captured. Only a "
                "float32 lr and GradScaler's tensors can, with capturable=True or fused=True"
            )
        return float(value.item())
    if isinstance(value, str | torch.Tensor) or not hasattr(value, "__float__"):
        raise InputError(f"{name} must be a number, or a tensor of one element; it is {value!r}")
    return float(value)


def numbers(group: Mapping[str, Any], *names: str) -> dict[str, float]:
    return {name: number(name, group[name]) for name in names}


def betas_of(group: Mapping[str, Any]) -> dict[str, float]:
    try:
        first, second = group["betas"]
    except (TypeError, ValueError):
        raise InputError(f"betas must be a pair; it is {group['betas']!r}") from None
    return {"beta1": number("betas[0]", first), "beta2": number("betas[1]", second)}


def switches(group: Mapping[str, Any], *names: str) -> dict[str, object]:
    return {name: True for name in names if group[name]}


def _host_count(name: str, value: Any) -> torch.Tensor:
    """On the host, and in float32 as PyTorch has it, until that can count no further."""
    count = number(f"the step count of {name}", value)
    if not (0 <= count < 2**53 and count.is_integer()):
        raise InputError(f"the step count of {name} is {count}, but must be a whole number from 0")
    dtype = torch.float32 if count < 2**24 else torch.float64
    if type(value) is torch.Tensor and value.is_cpu and value.dtype == dtype:
        return value
    return torch.tensor(count, dtype=dtype, device="cpu")
