"""What an optimizer says that it computes: by its class, or by the user's rule."""

import inspect
import re
from typing import Any, NamedTuple

import torch
from _truestep import core
from torch.optim import Optimizer

from truestep.errors import InputError
from truestep.watching.group_settings import Group, unshown_arguments, unspelled_arguments, words_in
from truestep.watching.live_rule import (
    DIALECTS,
    TORCH_SLOTS,
    LiveRule,
    has_no_step_number,
    live_rule,
    with_words,
    words_of,
)

_SLOTS = core.Rule("torch.adam").slots
_NARROW = {torch.bfloat16: "bfloat16", torch.float16: "float16"}
_PROFILE_KEYS = {"compute", "scalars", "rounding", "master", "kahan"}

_CLIPPING = {"clip_value", "clip_norm", "clip_global_norm"}
_LOOPS_WORDS = _CLIPPING | {"coupled_decay", "warmup_steps", "total_steps", "lr_factor"}


def _dialect_of(kind: type, optimizer: Optimizer) -> core.Dialect | None:
    """A rule is named for the class's package, and then the class."""
    package = kind.__module__.partition(".")[0]
    if kind.__name__.endswith("ScheduleFreeClosure"):
        return None  # half of its step comes before the closure, and a watch looks after that
    name = kind.__name__.lower()
    if package == "bitsandbytes":  # paging changes no value, and any class may be told its bits
        bits = getattr(getattr(optimizer, "args", None), "optim_bits", None)
        name = re.sub(r"^paged|(8|32)bit$", "", name) + "8bit" * (bits == 8)
    return DIALECTS.get(f"{package}.{name}")


def _torch_profile(dialect: str, group: Group, dtype: torch.dtype) -> dict[str, str]:
    """How PyTorch's own code rounds: see "Arithmetic profiles" in docs/check.md."""
    values = [*group.get("betas", ()), *group.values()]
    in_tensors = group.get("capturable") or any(
        isinstance(value, torch.Tensor) and value.dtype != torch.float64 for value in values
    )
    if dtype not in _NARROW:
        return {"scalars": "float32"} if in_tensors and dtype == torch.float64 else {}
    if group.get("fused") and dialect in ("torch.adam", "torch.adamw"):
        return {"compute": "float32"}
    return {"compute": _NARROW[dtype], "scalars": "float32" if in_tensors else "float64"}


def _is_bitsandbytes_on_a_gpu(rule: core.Rule, group: Group) -> bool:
    """Its 8-bit dialects state what it does on a CPU."""
    is_8bit = rule.codec is not None and rule.dialect.name.startswith("bitsandbytes.")
    return is_8bit and not all(param.is_cpu for param in group["params"])


class Declared(NamedTuple):
    """The user's rule."""

    rule: core.Rule
    stated: set[str]


class OptimizerSpec:
    """What one optimizer says that it computes."""

    def __init__(self, optimizer: Optimizer, declared: Declared | None, state: bool | None) -> None:
        classes = type(optimizer).__mro__
        source: Any = next(
            (c for c in classes if _dialect_of(c, optimizer) or "rule" in vars(c)), None
        )
        known = None if source is None else _dialect_of(source, optimizer)
        own_step = source is None or inspect.unwrap(type(optimizer).step) is not inspect.unwrap(
            source.step
        )
        self._is_torch = known is not None and known.name.startswith("torch.") and not own_step
        #: A class of another library that has a rule, which need not cover all of its arguments.
        self._listed = source if known and not self._is_torch and declared is None else None
        # Its names mean what the rule says only if that was tested, and is the rule in use.
        is_tested = known is None or self._is_torch or (known.tested and declared is None)
        own_step |= not is_tested
        self.group_counter = "k" if known and known.name.startswith("schedulefree.") else "step"
        self._declared = declared
        self._base = None if declared is None else declared.rule
        #: Its step is none that truestep was tested on, so its names may have other meanings.
        self.is_foreign = own_step
        self.reads_state = state is not False
        self.may_mean_other_state = own_step and state is None
        #: A subclass with a step of its own may mean to compute something else.
        self.is_assumed = own_step and declared is None
        if declared is None and known is not None:
            self._base = core.Rule(known.name)
        self._tells = self._base is None and callable(getattr(optimizer, "rule", None))
        self.dialect = None if self._base is None else self._base.dialect.name
        if self._tells:
            self.dialect = core.Rule(optimizer.rule(optimizer.param_groups[0])).dialect.name
        self._keys = frozenset({*TORCH_SLOTS, *_SLOTS, "master"})
        if known is not None and known.is_on_axes and self._is_torch:
            self._keys = frozenset(known.state_names)
        elif self._base is not None:
            self._keys |= {*self._base.dialect.state_names, *self._base.slots}
        self.has_a_codec = self._base is not None and self._base.codec is not None
        if self.has_a_codec:
            self._keys |= {scales for key in self._keys for scales in core.scale_names(key)}
        #: Which tensors have quantised state is for the optimizer to say, and not for the rule.
        self.chooses_what_to_quantise = self._listed is not None
        #: It may keep the rule's state under names that are not known.
        self.may_rename = own_step and self._base is not None and self._needs_state(optimizer)

    def _needs_state(self, optimizer: Optimizer) -> bool:
        try:
            rules = [self.rule_for(optimizer, one, torch.float32) for one in optimizer.param_groups]
        except InputError:
            return True
        return any(rule.needed_slots((1,)) for rule in rules)

    @property
    def needs_its_counter(self) -> bool:
        if self._base is not None and not self._base.is_on_axes:
            return self._base.reads_t
        return self.dialect is None or not has_no_step_number(self.dialect)

    def rule_for(self, optimizer: Optimizer, group: Group, dtype: torch.dtype) -> LiveRule:
        if self._base is None:
            return live_rule(optimizer.rule(group, dtype))
        name = self._base.dialect.name
        stated = words_of(self._base)
        found = words_in(group, self._base)
        if isinstance(optimizer, torch.optim.AdamW):  # it sets this itself, to reuse Adam's code
            found.pop("decoupled_weight_decay", None)
        words = stated | found
        words |= {key: value for key, value in stated.items() if key in self._base.options}
        if self._is_torch and not _PROFILE_KEYS & stated.keys():
            words |= _torch_profile(name, group, dtype)
        if self._listed is not None and self.has_a_codec and hasattr(optimizer, "block_size"):
            words["block_size"] = str(optimizer.block_size)
        if getattr(optimizer, "bf16_stochastic_round", False) and dtype == torch.bfloat16:
            words = {"rounding": "stochastic", "state_rounding": "nearest"} | words
        if self._listed is not None and _is_bitsandbytes_on_a_gpu(self._base, group):
            words |= {"encoder": "keep-sign", "approximate": "2"}
            words |= {"axis.decay": "post"} if ".adam" in name else {}
        return with_words(self._base, words)

    def overridden(self, live: LiveRule) -> list[str]:
        """The settings that the declared rule gives, and the group gives differently."""
        if self._declared is None:
            return []
        given = self._declared.rule.settings
        return [key for key in self._declared.stated if given[key] != live.settings.get(key)]

    @property
    def done_outside_the_step(self) -> list[str]:
        """The words around the declared rule for what a training loop usually does itself."""
        if self._declared is None or self._declared.rule.is_typed:
            return []
        rule = self._declared.rule
        added = rule.settings.keys() - DIALECTS[rule.dialect.name].defaults.keys()
        return sorted(added & _LOOPS_WORDS)

    def guessed(self, group: Group) -> set[str]:
        """The settings that are the rule's defaults only because nothing gave them."""
        if self._listed is not None and self._base is not None:
            return unshown_arguments(self._listed, group, self._base)
        if self._declared is None or not self.is_foreign:
            return set()
        rule = self._declared.rule
        return rule.settings.keys() - self._declared.stated - words_in(group, rule).keys()

    def beyond_the_rule(self, group: Group, dtype: torch.dtype) -> set[str]:
        """What a listed class was given that its rule cannot be told."""
        if self._listed is None or self._base is None:
            return set()
        found = unspelled_arguments(self._listed, group, self._base)
        if _is_bitsandbytes_on_a_gpu(self._base, group):
            found.add("GPU kernels, for which it was read from their source and never run")
        if dtype in _NARROW and not self.has_a_codec:
            found.add(f"{_NARROW[dtype]} weights")
        return found

    def uses(self, state: dict[str, Any]) -> frozenset[str] | None:
        """The keys of a tensor's state that belong to the rule, or None if any may."""
        if self.dialect is None or (self.may_rename and self._keys.isdisjoint(state)):
            return None
        return self._keys
