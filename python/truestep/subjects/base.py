"""What the core calls on a subject. It lays out the arrays, and the subject steps them in place."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
from _truestep import core

from truestep import arrays
from truestep.errors import InputError, SubjectFailure, Unsupported

Told: TypeAlias = dict[str, float | bool]  # every setting and option, by its name in a rule
_HUGE = 2**31


class Turn(NamedTuple):
    """One tensor's part in a step."""

    t: int
    told: Told
    has_gradient: bool


@dataclass(frozen=True)
class Setup:
    """The user's choices. Without a rule, the optimizer keeps its own defaults."""

    rule: core.Rule | None
    dtype: str
    options: Mapping[str, Any] = field(default_factory=dict)
    device: Any = None
    writes_gradient: bool = False
    compiles: bool = True


def host_view(memory: core.Memory) -> npt.NDArray[Any]:
    if memory.dtype == "bfloat16":
        try:
            import ml_dtypes  # noqa: F401 (it gives NumPy the type)
        except ImportError as error:
            raise InputError("NumPy has no bfloat16 until you `pip install ml_dtypes`") from error
    dtype = np.dtype(memory.dtype)
    strides = [stride * dtype.itemsize for stride in memory.strides]
    return np.ndarray(memory.shape, dtype, memory.bytes, memory.offset * dtype.itemsize, strides)


def name_of(maker: Any) -> str:
    maker = getattr(maker, "func", maker)
    named = maker if hasattr(maker, "__qualname__") else type(maker)
    return f"{named.__module__}.{named.__qualname__}"


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {(str(error).strip().splitlines() or [''])[0]}"


class Subject(ABC):
    def __init__(self, maker: Callable[..., Any], setup: Setup, abilities: set[str]) -> None:
        self.name = name_of(maker)
        # A list of mixed dtypes takes its partner from these. A 16-bit one would need a profile.
        self.dtypes = {setup.dtype, "float32", "float64"}
        self.abilities = abilities | {"shows_state"}
        if setup.writes_gradient:
            self.abilities.add("writes_gradient")
        if setup.rule and setup.rule.compute == setup.dtype == "float64":
            self.abilities.discard("mixed_dtypes")  # the float32 partner would be held to that too
        self.fixed: set[str] = set()
        self.doubt = ""  # why a step outside the envelope might not be its fault
        self.tells_settings = setup.rule is not None
        self._maker = maker
        self._setup = setup
        self._has_worked = False
        self._oddity = ""

    def start(self, rule: core.Rule, tensors: list[core.Placed]) -> None:
        self._rule, self._tensors = rule, tensors
        if any(not (x.param.is_plain and x.grad.is_plain) or x.places_state for x in tensors):
            self._oddity = "this layout"
        elif any(0 in x.param.shape for x in tensors):
            self._oddity = "an empty tensor"
        elif len({x.param.dtype for x in tensors}) > 1:
            self._oddity = "mixed dtypes"
        else:
            self._oddity = ""
        with self._running():
            self._start()

    def answer(self, turns: Sequence[tuple[int, Told, bool]], scale: float, overflow: bool) -> None:
        with self._running():
            self._step([Turn(*turn) for turn in turns], scale, overflow)
        self._has_worked = True

    def save(self) -> None:
        with self._running():
            self._checkpoint = self._save()

    def load(self) -> None:
        with self._running():
            self._load(self._checkpoint)

    def state(self, slot: str) -> list[npt.NDArray[np.float64] | None]:
        """Only state under the rule's own names is shown: another name may mean something else."""
        dialect, shown = self._rule.dialect, []
        for j, tensor in enumerate(self._tensors):
            if math.prod(tensor.param.shape) > _HUGE:
                raise Unsupported("the state of a huge tensor is not read")
            found = [x for name, x in self._state(j) if dialect.slot_named(name) == slot]
            is_clear = len(found) == 1 and "float" in str(getattr(found[0], "dtype", ""))
            shown.append(arrays.raw(slot, found[0]).doubles() if is_clear else None)
        return shown

    @contextmanager
    def _running(self) -> Iterator[None]:
        """An exception is a refusal if the tensors are odd, and otherwise a fault."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            cause = first_line(error)
            if self._oddity or (isinstance(error, NotImplementedError) and self._has_worked):
                raise Unsupported(f"it refuses {self._oddity or 'this case'} ({cause})") from error
            if not self._has_worked:
                raise InputError(f"{self.name} cannot take its first step: {cause}") from error
            raise SubjectFailure(f"it raises {cause}") from error

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _step(self, turns: list[Turn], scale: float, overflow: bool) -> None: ...

    @abstractmethod
    def _state(self, j: int) -> list[tuple[str, Any]]:
        """Tensor j's state, under the optimizer's own names."""

    def _save(self) -> Any:
        raise Unsupported("it has no checkpoints")

    def _load(self, checkpoint: Any) -> None:
        raise Unsupported("it has no checkpoints")
