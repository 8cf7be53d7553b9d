"""The CPU and CUDA kernels, for truestep.optim. A tensor here is a torch.Tensor."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

_Description: TypeAlias = tuple[int, int, str, Sequence[int], Sequence[int]]

def complete_rule(rule: str, param_format: str, /) -> str:
    """With every setting, and with how the kernels store the results of such a parameter."""

def storage_for(rule: str, param_format: str, /) -> tuple[str, bool]:
    """The format of such a parameter's state, and whether its step draws noise."""

def sum_in_order(terms: Sequence[float], /) -> float:
    """As the kernels add the tensors' squared norms."""

class Reader:
    """Finds where tensors lie: through DLPack's C functions, or else by `describe`, which gives an
    address, a device (-1 for the host), a format, a shape and strides."""

    def __init__(
        self,
        plain_types: tuple[type, ...],
        exchange: object | None,
        describe: Callable[[Any], _Description | None],
    ) -> None: ...

class Kernel:
    def __init__(self, rule: str, seed: int, threads: int, emulates_cuda: bool) -> None: ...

class Call:
    """Tensors that share their settings, device and step count."""

    @property
    def device(self) -> int:
        """The CUDA device, or -1 for the host."""

    @property
    def places(self) -> list[int]:
        """Of its parameters, in the optimizer."""

    @property
    def counts_on_host(self) -> bool: ...
    @property
    def workspace_bytes(self) -> int:
        """0 if the call needs no queue."""

    def set_queue(self, stream: int, workspace: int, workspace_bytes: int, /) -> None: ...
    def set_lr(self, lr: float, /) -> None: ...
    def set_grad_scale(self, grad_scale: float, /) -> None: ...
    def set_device_scalars(self, lr: int, grad_scale: int, skip: int, has_refused: int, /) -> None:
        """Addresses that the device reads, or writes, as the step runs. 0 stands for none."""

    def check(self) -> None: ...
    def write_norms(self, reader: Reader, squared_norms: Any, /) -> None: ...
    def step(self, reader: Reader, squared_norms: Any | None) -> None: ...

class Batch:
    """The steps of one group. It takes only tensors that can be stepped where they lie."""

    def __init__(
        self,
        reader: Reader,
        kernel: Kernel,
        settings: dict[str, float],
        keys: dict[str, str],
        counts_steps: bool,
        stays_on_device: bool,
        seeds_each_tensor: bool,
        /,
    ) -> None: ...
    def set_lr(self, lr: float, /) -> None: ...
    def gather(
        self, params: Iterable[Any], states: dict[Any, Any], first_place: int, /
    ) -> list[int]:
        """Returns the places of the parameters that have a gradient, but that it cannot take."""

    def add(
        self,
        place: int,
        shard: int,
        param: Any,
        grad: Any,
        state: Mapping[str, Any],
        buffer_is_new: bool,
        /,
    ) -> bool: ...
    def calls(self) -> list[Call]: ...
    def params(self) -> list[Any]:
        """Those that it took."""

    def clear(self) -> None:
        """Lets go of the tensors, ready for the next step."""
