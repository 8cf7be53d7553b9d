"""What the core calls on a subject. It lays out the arrays, and the subject steps them in place."""

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
from _truestep import core

from truestep import arrays, codes
from truestep.errors import InputError, SubjectFailure, Unsupported
from truestep.subjects.shown_codes import Shown, shown_codes
from truestep.subjects.state_formats import NO_CODEC, unmodelled_format
from truestep.subjects.state_names import entries_for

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
    has_few_shapes: bool = False


def host_view(memory: core.Memory) -> npt.NDArray[Any]:
    if memory.dtype == "bfloat16":
        try:
            import ml_dtypes  # noqa: F401 (it gives NumPy the type)
        except ImportError as error:
            raise InputError("NumPy has no bfloat16 until you `pip install ml_dtypes`") from error
    dtype = np.dtype(memory.dtype)
    strides = [stride * dtype.itemsize for stride in memory.strides]
    return np.ndarray(memory.shape, dtype, memory.bytes, memory.offset * dtype.itemsize, strides)


def _values_of(state: arrays.Raw, param: core.Memory) -> npt.NDArray[np.float64]:
    """Of a padded tensor's state, only the elements that have values."""
    if param.is_padded and state.bits.size == math.prod(param.shape):
        state = state._replace(bits=state.bits.reshape(-1)[param.offsets])
    return state.doubles()


def name_of(maker: Any) -> str:
    maker = getattr(maker, "func", maker)
    named = maker if hasattr(maker, "__qualname__") else type(maker)
    return f"{named.__module__}.{named.__qualname__}"


def first_line(error: Exception) -> str:
    line = (str(error).strip().splitlines() or [""])[0]
    return f"{type(error).__name__}: {textwrap.shorten(line, 200, placeholder=' ...')}"


class Subject(ABC):
    framework = ""  # as its dialects' names begin
    supplied_lr: float | None = None  # without a rule, for a constructor that has no default

    def __init__(self, maker: Callable[..., Any], setup: Setup, abilities: set[str]) -> None:
        self.name = name_of(maker)
        # A list of mixed dtypes takes its partner from these. A 16-bit one would need a profile.
        self.dtypes = {setup.dtype, "float32", "float64"}
        self.abilities = abilities | {"shows_state", "large"}
        if setup.writes_gradient:
            self.abilities.add("writes_gradient")
        if setup.rule and setup.rule.compute == setup.dtype == "float64":
            self.abilities.discard("mixed_dtypes")  # the float32 partner would be held to that too
        self.fixed: set[str] = set()
        self.doubt = ""  # why a step outside the envelope might not be its fault
        self.unmodelled = ""  # state that it has kept in some run, and truestep has no model for
        self.notes: list[str] = []
        self.claimed = setup.rule
        self.tells_settings = setup.rule is not None
        self._maker = maker
        self._setup = setup
        self._has_worked = False
        self._oddity = ""

    def start(self, rule: core.Rule, tensors: list[core.Placed]) -> None:
        self._rule, self._tensors = rule, tensors
        self._steps = 0
        self._inspected: set[tuple[str, type, Any]] = set()
        if any(x.grad.is_sparse for x in tensors):
            self._oddity = "a sparse gradient"
        elif any(x.param.is_padded for x in tensors):
            self._oddity = "so large a tensor"
        elif any(not (x.param.is_plain and x.grad.is_plain) or x.places_state for x in tensors):
            self._oddity = "this layout"
        elif any(0 in x.param.shape for x in tensors):
            self._oddity = "an empty tensor"
        elif len({x.param.dtype for x in tensors}) > 1:
            self._oddity = "mixed dtypes"
        else:
            self._oddity = ""
        with self._running():
            self._start()

    def answer(
        self,
        turns: Sequence[tuple[int, Told, bool]],
        scale: float,
        overflow: bool,
        narrow_default: bool,
    ) -> str:
        """Returns what it damaged of memory that the core does not see, if anything."""
        if narrow_default:
            self._oddity = "a 16-bit default dtype"
        with self._running(), self._narrow_default() if narrow_default else nullcontext():
            self._step([Turn(*turn) for turn in turns], scale, overflow)
        self._has_worked = True
        self._steps += 1
        self._require_modelled_state()
        return self._damage()

    def set_count(self, steps: int) -> None:
        with self._running():
            if not self._set_count(self._steps, steps):
                raise Unsupported("its state has no step count that could be set")

    def scale_own_lr(self, factor: float) -> None:
        """As a scheduler would, for an optimizer that was built without a rule."""
        raise Unsupported("its lr is fixed when it is built")

    def save(self) -> None:
        with self._running():
            self._checkpoint = self._save()

    def load(self) -> None:
        with self._running():
            self._load(self._checkpoint)

    def state(self, slot: str) -> list[npt.NDArray[np.float64] | None]:
        return [one and one.values for one in self._shown(slot)]

    def scales(self, slot: str) -> list[npt.NDArray[np.float64] | None]:
        return [one and one.scales for one in self._shown(slot)]

    def _shown(self, slot: str) -> Iterator[Shown | None]:
        codec = self._rule.codec
        for j, tensor in enumerate(self._tensors):
            size = math.prod(tensor.param.shape)
            if size > _HUGE:
                raise Unsupported("the state of a huge tensor is not read")
            entries = codes.unwrapped(self._state(j))
            found = entries_for(slot, entries, self._rule)
            name, value = found[0] if len(found) == 1 else ("", None)
            if codes.holds_codes(value):
                state = dict(entries)
                scales = state.get(codes.scale_keys(state).get(name))
                can_be_read = scales is not None and not tensor.param.is_padded
                yield shown_codes(value, scales, size, codec) if codec and can_be_read else None
            elif "float" in str(getattr(value, "dtype", "")):
                yield Shown(_values_of(arrays.raw(slot, value), tensor.param))
            else:
                if isinstance(value, float):
                    self._note(f"its state {name} is a Python number, and only arrays are read")
                yield None

    def _note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _require_modelled_state(self) -> None:
        """Libraries quantise only tensors above some size, so every run is looked at."""
        if self._rule.codec:
            return  # what cannot be read is hidden, and held to the codec by the steps it causes
        for name, value in self._all_state():
            kind = name, type(value), getattr(value, "dtype", None)
            if kind in self._inspected:
                continue
            self._inspected.add(kind)
            is_the_rules = self._rule.dialect.slot_named(name) is not None
            has_bfloat16 = any(tensor.param.dtype == "bfloat16" for tensor in self._tensors)
            if how := unmodelled_format(name, value, is_the_rules, has_bfloat16):
                reason = f"its state {name} {how}; {NO_CODEC}"
                self.unmodelled = self.unmodelled or reason
                raise Unsupported(reason)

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

    def _damage(self) -> str:
        return ""

    def _all_state(self) -> list[tuple[str, Any]]:
        return [entry for j in range(len(self._tensors)) for entry in self._state(j)]

    @abstractmethod
    def _set_count(self, old: int, new: int) -> bool:
        """Sets each counter that holds `old`, and says whether the count is now `new`."""

    def _narrow_default(self) -> AbstractContextManager[None]:
        raise Unsupported("it has no default dtype")

    def _save(self) -> Any:
        raise Unsupported("it has no checkpoints")

    def _load(self, checkpoint: Any) -> None:
        raise Unsupported("it has no checkpoints")
