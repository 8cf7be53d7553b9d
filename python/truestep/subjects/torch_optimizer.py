"""A torch.optim class, or a function from parameters and settings to an optimizer."""

import copy
import inspect
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import torch
from _truestep import core
from torch.optim import SparseAdam

from truestep.errors import InputError, Unsupported
from truestep.subjects.base import Setup, Turn
from truestep.subjects.constructed import Constructed
from truestep.subjects.guarded_allocations import GuardedAllocations
from truestep.subjects.spelling import keywords_of

_ABILITIES = {"groups", "missing_gradients", "strides", "misaligned", "huge"}
_ABILITIES |= {"sparse_gradients", "default_dtype"}
_ALIGNMENT = 64
_UNCOMPILED = (
    "torchao compiles its step for each shape, which takes seconds, so it ran uncompiled. "
    "With only=, such as only='blocks', it is compiled"
)


class _Mirror:
    """The core's memory as a tensor. A device has a copy of it all, guard bytes included."""

    def __init__(self, memory: core.Memory, device: torch.device | None) -> None:
        self._host = torch.from_numpy(memory.bytes).view(getattr(torch, memory.dtype))
        self._used = self._host
        if device is not None:  # as far from alignment as the original
            shift = self._host.data_ptr() % _ALIGNMENT // self._host.itemsize
            self._used = self._host.new_empty(shift + len(self._host), device=device)[shift:]
            self.push()
        self._layout = memory.shape, memory.strides, self._used.storage_offset() + memory.offset

    def view(self) -> torch.Tensor:
        return self._used.as_strided(*self._layout)

    def push(self) -> None:
        if self._used is not self._host:
            self._used.copy_(self._host)

    def pull(self) -> None:
        if self._used is not self._host:
            self._host.copy_(self._used)


def _device_from(given: Any) -> torch.device | None:
    if given is None:
        return None
    try:
        trial = torch.zeros(1, device=given)
        trial.cpu()
        return trial.device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(f"PyTorch cannot use the device {given!r}: {error}") from error


def _has_changed(before: Any, after: Any) -> bool:
    if torch.is_tensor(before) and torch.is_tensor(after):
        return bool(before.dtype != after.dtype or not torch.equal(before.cpu(), after.cpu()))
    return isinstance(before, int | float) and bool(before != after)


def _written_over(old: Any, new: Any) -> Any:
    """As a scheduler sets a value: a tensor is filled, and a tuple keeps its further members."""
    if torch.is_tensor(old) and isinstance(new, int | float):
        return old.fill_(new)
    if isinstance(old, tuple | list) and isinstance(new, tuple):
        return (*map(_written_over, old, new), *old[len(new) :])
    return new


def _with_betas_apart(settings: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """Some constructors take a tuple of betas, and keep them in their groups one by one."""
    if "betas" in defaults or "beta1" not in defaults:
        return settings
    apart = {f"beta{k}": beta for k, beta in enumerate(settings.get("betas") or (), start=1)}
    rest = {key: value for key, value in settings.items() if key != "betas"}
    return rest | {key: beta for key, beta in apart.items() if key in defaults}


def _is_count(value: Any, steps: int) -> bool:
    is_number = value.numel() == 1 if torch.is_tensor(value) else isinstance(value, int | float)
    return is_number and bool(value == steps)


def _unscales_for_itself(optimizer: Any) -> bool:
    """A step that takes the GradScaler itself is not sent grad_scale and found_inf."""
    return (
        getattr(optimizer, "_step_supports_amp_scaling", False)
        and "grad_scaler" not in inspect.signature(optimizer.step).parameters
    )


class TorchOptimizer(Constructed):
    framework = "torch"

    def __init__(self, maker: Callable[..., Any], setup: Setup) -> None:
        super().__init__(maker, setup, _ABILITIES, skipped=1)
        self._device = _device_from(setup.device)
        self._will_load = False

    def _start(self) -> None:
        self._homes = [_Mirror(tensor.param, self._device) for tensor in self._tensors]
        self._grads = [_Mirror(tensor.grad, self._device) for tensor in self._tensors]
        self._placed_state: list[_Mirror] = []
        self._params = [torch.nn.Parameter(home.view()) for home in self._homes]
        self._optimizer: Any = None
        self._has_a_scaler = False
        # Only in the first run, so that the others get tensors just as PyTorch makes them.
        self._guarded = None if self._has_worked else GuardedAllocations()

    def _step(self, turns: list[Turn], scale: float, overflow: bool) -> None:
        with self._guarded if self._guarded and self._optimizer is None else nullcontext():
            self._step_in_place(turns, scale, overflow)

    def _damage(self) -> str:
        return self._guarded.overrun_among(self._all_state()) if self._guarded else ""

    def _step_in_place(self, turns: list[Turn], scale: float, overflow: bool) -> None:
        for param, home, grad, turn in zip(
            self._params, self._homes, self._grads, turns, strict=True
        ):
            home.push()
            grad.push()
            if param.data_ptr() != home.view().data_ptr():  # the optimizer has replaced its .data
                param.data.copy_(home.view())
            param.grad = grad.view() if turn.has_gradient else None
        is_first = self._optimizer is None
        if is_first:
            self._build(turns)
        is_lazy = self._rule.options.get("lazy") or isinstance(self._optimizer, SparseAdam)
        for param, tensor in zip(self._params, self._tensors, strict=True):
            if param.grad is not None and (tensor.grad.is_sparse or is_lazy):
                param.grad = param.grad.to_sparse(1)  # by rows, as an embedding's is
        self._change_settings(turns)
        self._has_a_scaler |= scale != 1 or overflow
        if self._has_a_scaler:
            self._step_scaled(scale, overflow)
        elif self._needs_a_closure:
            self._optimizer.step(lambda: None)  # the gradients are there already
        else:
            with self._compiler_stance():
                self._optimizer.step()
        for param, home in zip(self._params, self._homes, strict=True):
            if param.data_ptr() != home.view().data_ptr():
                home.view().copy_(param.data)
        for mirror in *self._homes, *self._grads, *self._placed_state:
            mirror.pull()
        if is_first and any(tensor.places_state for tensor in self._tensors):
            self._place_state()

    def _compiler_stance(self) -> AbstractContextManager[Any]:
        is_torchaos = any(
            c.__module__.startswith("torchao.") for c in type(self._optimizer).__mro__
        )
        if not is_torchaos or self._setup.has_few_shapes:
            return nullcontext()
        self._note(_UNCOMPILED)
        stance: AbstractContextManager[Any] = torch.compiler.set_stance("force_eager")
        return stance

    def scale_own_lr(self, factor: float) -> None:
        for group in self._optimizer.param_groups:
            if group.get("lr") is None:
                raise Unsupported("its parameter groups have no lr")
            group["lr"] = group["lr"] * factor

    def _build(self, turns: list[Turn]) -> None:
        """Tensors with the same settings share a group."""
        members: dict[Any, list[int]] = {}
        for j, turn in enumerate(turns):
            members.setdefault(tuple(turn.told.items()), []).append(j)
        self._members = list(members.values())
        self._told = [turns[group[0]].told for group in self._members]
        first, *others = (self._spelling.arguments(told) for told in self._told)
        params: list[Any] = self._params
        if others:
            params = [
                {"params": [self._params[j] for j in group]}
                | {key: value for key, value in own.items() if first.get(key) != value}
                for group, own in zip(self._members, [first, *others], strict=True)
            ]
        arguments = self._spelling.with_options(self._told[0])
        optimizer = self._construct(params, **arguments)
        if not all(hasattr(optimizer, name) for name in ("step", "param_groups", "state_dict")):
            raise InputError(f"{self.name} returns a {type(optimizer).__name__}, not an optimizer")
        if self._will_load and not others:
            optimizer = self._built_with_other_options(optimizer, arguments)
        self._will_load = False
        if others:
            defaults = getattr(optimizer, "defaults", {})
            for group, own in zip(optimizer.param_groups, [first, *others], strict=False):
                if "betas" in group and "betas" not in defaults and "beta1" in defaults:
                    group.update(_with_betas_apart({"betas": own["betas"]}, defaults))
            keys = {key for group in params for key in _with_betas_apart(group, defaults)}
            self._require_in_groups(keys, defaults)
        if _unscales_for_itself(optimizer):
            self.abilities.add("loss_scaling")
        if isinstance(optimizer, torch.optim.SGD):  # its foreach Nesterov step adds to .grad
            self.abilities.add("writes_gradient")
        if callable(getattr(optimizer, "train", None)):  # schedule-free ones step only after this
            optimizer.train()
        closure = inspect.signature(optimizer.step).parameters.get("closure")
        self._needs_a_closure = closure is not None and closure.default is closure.empty
        self._optimizer = optimizer

    def _built_with_other_options(self, optimizer: Any, arguments: dict[str, Any]) -> Any:
        """An option that its groups hold is the checkpoint's, whatever the constructor was told."""
        saved, group = optimizer.state_dict(), optimizer.param_groups[0]
        for key in self._spelling.switches(arguments):
            if group.get(key) is not arguments[key]:
                continue
            with suppress(Exception):  # it may refuse that choice
                other = self._maker(self._params, **(flipped := arguments | {key: not group[key]}))
                other.load_state_dict(copy.deepcopy(saved))
                optimizer, arguments = other, flipped
        return optimizer

    @staticmethod
    def _require_in_groups(keys: set[str], group: dict[str, Any]) -> None:
        if missing := sorted(keys - group.keys() - {"params"}):
            raise Unsupported(f"its parameter groups have no {missing[0]}")

    def _change_settings(self, turns: list[Turn]) -> None:
        """As a scheduler does. Only changes are written, so a checkpoint must bring the rest."""
        for k, members in enumerate(self._members):
            told = turns[members[0]].told
            if any(turns[j].told != told for j in members):
                raise Unsupported("the tensors of one group cannot take different settings")
            if told == self._told[k]:
                continue
            old, new = self._spelling.arguments(self._told[k]), self._spelling.arguments(told)
            changed = {key: value for key, value in new.items() if old.get(key) != value}
            changed |= dict.fromkeys(old.keys() - new.keys(), 0)
            own = {id(self._params[j]) for j in members}
            for group in self._optimizer.param_groups:  # a factory may have regrouped them
                if any(id(param) in own for param in group["params"]):
                    changed = _with_betas_apart(
                        changed, getattr(self._optimizer, "defaults", group)
                    )
                    self._require_in_groups(set(changed), group)
                    group.update({key: _written_over(group[key], x) for key, x in changed.items()})
            self._told[k] = told

    def _step_scaled(self, scale: float, overflow: bool) -> None:
        """As GradScaler steps an optimizer that unscales for itself.

        After its unscale_(), it sends found_inf without a scale.
        """
        like = {"dtype": torch.float32, "device": self._params[0].device}
        self._optimizer.grad_scale = None if scale == 1 else torch.tensor(scale, **like)
        self._optimizer.found_inf = torch.tensor(float(overflow), **like)
        self._optimizer.step()
        del self._optimizer.grad_scale, self._optimizer.found_inf

    def _place_state(self) -> None:
        """Loads state in another layout, as a checkpoint from another memory format has it."""
        if not hasattr(self._optimizer, "state"):
            raise Unsupported("it has no attribute `state`")
        meant = [dict(self._state(j)) for j in range(len(self._params))]
        saved = copy.deepcopy(self._optimizer.state_dict())
        for j, state in saved["state"].items():
            for name, value in state.items():
                is_like_the_param = torch.is_tensor(value) and value.shape == self._params[j].shape
                if is_like_the_param and value.is_floating_point():
                    memory = self._tensors[j].new_state(str(value.dtype).removeprefix("torch."))
                    self._placed_state.append(_Mirror(memory, self._device))
                    state[name] = meant[j][name] = self._placed_state[-1].view().copy_(value)
        self._optimizer.load_state_dict(saved)
        for param, state in zip(self._params, meant, strict=True):
            # What a load loses is put back: that is for the resume case to find.
            loaded = self._optimizer.state[param]
            for name, x in state.items():
                if name not in loaded or _has_changed(x, loaded[name]):
                    loaded[name] = x

    def _state(self, j: int) -> list[tuple[str, Any]]:
        state = getattr(self._optimizer, "state", {}).get(self._params[j], {})
        return [
            (str(name), x.to_dense() if torch.is_tensor(x) and x.is_sparse else x)
            for name, x in state.items()
        ]

    def _set_count(self, old: int, new: int) -> bool:
        states = [getattr(self._optimizer, "state", {}).get(param, {}) for param in self._params]
        places = [(state, key) for state in states for key in state]
        counts = {"step", "k"} - keywords_of(type(self._optimizer), skipped=1)[0].keys()
        groups = self._optimizer.param_groups
        places += [(group, key) for group in groups for key in counts & {*group}]
        counters = [(home, key) for home, key in places if _is_count(home[key], old)]
        for home, key in counters:
            if torch.is_tensor(home[key]):  # a cast, since fill_ refuses what does not fit
                home[key].copy_(torch.tensor(new))
            else:
                home[key] = type(home[key])(new)
        return bool(counters)

    @contextmanager
    def _narrow_default(self) -> Iterator[None]:
        usual = torch.get_default_dtype()
        torch.set_default_dtype(torch.bfloat16)
        try:
            yield
        finally:
            torch.set_default_dtype(usual)

    def _save(self) -> Any:
        file = io.BytesIO()
        torch.save(self._optimizer.state_dict(), file)
        self._will_load = True
        self._saved_dtypes: dict[str, set[Any]] = {}
        for name, value in self._all_state():
            if torch.is_tensor(value):
                self._saved_dtypes.setdefault(name, set()).add(value.dtype)
        return file.getvalue(), list(self._told)

    def _load(self, checkpoint: Any) -> None:
        saved, told = checkpoint
        self._optimizer.load_state_dict(torch.load(io.BytesIO(saved), weights_only=False))
        self._told = list(told)
        for name, value in self._all_state():
            was = self._saved_dtypes.get(name, set())
            if torch.is_tensor(value) and len(was) == 1 and value.dtype not in was:
                self._note(
                    f"load_state_dict() casts its state {name} from {min(was)} to {value.dtype}"
                )
