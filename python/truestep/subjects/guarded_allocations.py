"""Guard bytes behind the tensors that a PyTorch optimizer allocates for its state."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_GUARD, _GUARD_BYTES = 0x3B, 16384
_ALLOCATORS = {torch.zeros, torch.zeros_like, torch.empty, torch.empty_like}
_ALLOCATORS |= {torch.ones_like, torch.full, torch.full_like}


class GuardedAllocations(TorchFunctionMode):  # type: ignore[misc]
    """A storage grows as it is made, when nothing can hold its address yet."""

    def __init__(self) -> None:
        super().__init__()
        self._guards: dict[int, torch.Tensor] = {}  # by their storages' addresses

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        made = func(*args, **(kwargs or {}))
        if not torch.compiler.is_compiling() and func in _ALLOCATORS and _is_new(made, kwargs):
            storage = made.untyped_storage()
            size = storage.nbytes()
            storage.resize_(size + _GUARD_BYTES)
            whole = torch.empty(0, dtype=torch.uint8, device=made.device).set_(storage)
            self._guards[storage.data_ptr()] = whole[size:].fill_(_GUARD)
        return made

    def overrun_among(self, state: Iterable[tuple[str, Any]]) -> str:
        """Says which of these named values was written past its end, if any was."""
        for name, value in state:
            if type(value) is torch.Tensor and value.layout == torch.strided:
                guard = self._guards.get(value.untyped_storage().data_ptr())
                if guard is not None and bool((guard != _GUARD).any()):
                    return f"it writes out of bounds, past the end of its state {name}"
        return ""


def _is_new(made: Any, kwargs: Any) -> bool:
    is_plain = type(made) is torch.Tensor and made.layout == torch.strided and made.ndim > 0
    return is_plain and made.is_cpu and not {"out", "pin_memory"} & {*(kwargs or ())}
