"""The rule of one parameter group at one step, with its settings as they are then."""

import functools
from dataclasses import dataclass, replace

from _truestep import core

DIALECTS = {dialect.name: dialect for dialect in core.dialects()}
# Optimizers from elsewhere mostly spell things as PyTorch does.
TORCH_SLOTS = {
    name: slot
    for dialect in DIALECTS.values()
    if dialect.name.startswith("torch.") and dialect.is_on_axes
    for name, slot in dialect.state_names.items()
}
_CODEC_KEYS = {"encoder", "block_size", "min_8bit_size", "signed_book"}
_WITHOUT_A_STEP_NUMBER = {"gd", "sgd", "lion", "rmsprop", "rmsproptf", "adagrad-scalar"}


def has_no_step_number(dialect: str) -> bool:
    return dialect.split(".")[1].removesuffix("8bit") in _WITHOUT_A_STEP_NUMBER


def words_of(rule: core.Rule) -> dict[str, str]:
    return dict(word.split("=", 1) for word in rule.words.split())


def _head(rule: core.Rule) -> str:
    """Its name, or its formula in braces."""
    return str(rule).removesuffix(rule.words)


@dataclass(frozen=True)
class LiveRule:
    rule: core.Rule
    text: str
    settings: dict[str, float]
    form: str  # the text without its numeric settings, which a trace can give step by step
    claimed: "LiveRule | None" = None  # that this was made from, for the pieces of one tensor

    @property
    def has_a_global_norm(self) -> bool:
        return self.rule.has_a_global_norm

    def reads_the_step_number(self, shape: tuple[int, ...]) -> bool:
        """Beyond telling the first step from the rest. If in doubt, it does."""
        if not self.rule.is_on_axes:
            return self.rule.reads_t and not self.rule.iterates_without_t(shape)
        plain = not any(word in self.form for word in ("schedule=", "axis.", "bias_correction="))
        return not (plain and has_no_step_number(self.rule.dialect.name))

    def needed_slots(self, shape: tuple[int, ...]) -> set[str]:
        return {
            slot
            for slot in self.rule.slots
            if self.rule.affects_the_step(slot) and self.rule.state_shape(slot, shape) is not None
        }

    @functools.cached_property
    def at_rest(self) -> "LiveRule":
        words = words_of(self.rule) | ({"lr": "0"} if "lr" in self.settings else {})
        return with_words(self.rule, words)

    @functools.cached_property
    def for_coded_pieces(self) -> "LiveRule":
        """A piece is quantised as its tensor is, whatever its own size."""
        return self._for_pieces(words_of(self.rule) | {"min_8bit_size": "0"})

    @functools.cached_property
    def for_plain_pieces(self) -> "LiveRule":
        words = {key: word for key, word in words_of(self.rule).items() if key not in _CODEC_KEYS}
        return self._for_pieces(words | {"codec": "none"})

    def _for_pieces(self, words: dict[str, str]) -> "LiveRule":
        made = with_words(self.rule, words)
        return replace(made, claimed=self)

    @functools.cached_property
    def _dialect(self) -> core.Dialect:
        return self.rule.dialect

    def form_if_declared(self, text: str) -> str:
        """Another rule's form, or nothing if the group that gave this one would override it."""
        if self.claimed is not None:
            return ""  # it fits the pieces of some tensors, and may not fit the others
        other = live_rule(text)
        stated, own = words_of(other.rule), self.settings | self.rule.options
        unstated = {key: on for key, on in other.rule.options.items() if key not in stated}
        stands = all(own.get(key, one) == one for key, one in (other.settings | unstated).items())
        return other.form if stands else ""

    def slot_of(self, state_name: str) -> str | None:
        slot = self._dialect.slot_named(state_name)
        if slot is None and (self.rule.is_on_axes or self.rule.is_typed):
            slot = TORCH_SLOTS.get(state_name)
        if slot not in self.rule.slots:
            return None
        return None if slot == "buffer" and not self.rule.affects_the_step(slot) else slot


def live_rule(text: str) -> LiveRule:
    rule = core.Rule(text)
    form = [f"{key}={value}" for key, value in words_of(rule).items() if key not in rule.settings]
    return LiveRule(rule, str(rule), rule.settings, " ".join([_head(rule), *form]))


def with_words(rule: core.Rule, words: dict[str, str]) -> LiveRule:
    return live_rule(" ".join([_head(rule), *map("=".join, words.items())]))
