"""Turns a rule's settings into the arguments of someone's constructor."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any

from _truestep import core

from truestep.errors import InputError, Unsupported
from truestep.subjects.base import Setup, Told

_REQUIRED = inspect.Parameter.empty
# Arguments that are known by name even if the rule lacks them. Each is off at 0 or False.
_SWITCHES = ("weight_decay", "momentum", "amsgrad", "nesterov", "centered", "maximize")
LR_IF_REQUIRED = 1e-3
# Whose words a constructor may have borrowed. Rarer rules reuse some for other things.
COMMON_DIALECTS = [
    dialect
    for dialect in core.dialects()
    if dialect.is_on_axes and dialect.name.startswith(("torch.", "optax.", "keras.", "sklearn."))
]
_NICKNAMES = {"wd": "weight_decay", "step_size": "lr"}
_NONE_FOR_ZERO = {"rms_rate"}
RATES = ("lr", "learning_rate", "step_size")


def keywords_of(maker: Callable[..., Any], skipped: int) -> tuple[dict[str, Any], bool]:
    """Each keyword with its default, and whether it takes others too.

    The first `skipped` arguments are positional. A class's **kwargs go to its base class.
    """
    inner = maker.func if isinstance(maker, functools.partial) else maker
    bases = inner.__mro__[1:] if isinstance(inner, type) else ()
    found: dict[str, Any] = {}
    chain: list[Any] = [maker, *(x for x in bases if "__init__" in vars(x) and x is not object)]
    for one in chain:
        try:
            parameters = list(inspect.signature(one).parameters.values())
        except (TypeError, ValueError):
            return found, True
        for parameter in parameters[skipped:]:
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                found.setdefault(parameter.name, parameter.default)
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters):
            return found, False
    return found, not isinstance(inner, type)


def _optional_floats(maker: Callable[..., Any]) -> set[str]:
    """The arguments that are on by default, and are annotated as taking None for off."""
    annotations = getattr(getattr(maker, "__init__", maker), "__annotations__", {})
    spellings = ("typing.Optional[float]", "float | None")
    return {name for name, kind in annotations.items() if str(kind) in spellings} | _NONE_FOR_ZERO


def _meanings(keyword: str, dialects: list[core.Dialect]) -> Iterator[list[str]]:
    """What a keyword may stand for, the likeliest first. A pair stands for two settings."""
    own, *others = (dialect.aliases.get(keyword) for dialect in dialects)
    for meaning in own, keyword, *others, _NICKNAMES.get(keyword):
        if meaning:
            yield meaning.split(",")


def settings_in(meaning: str) -> list[str]:
    """What an alias sets. Of a choice of words, those that are options; the others turn all off."""
    return [name.lstrip("-") for name in re.split("[,|]", meaning)]


def _usual_keywords(rule: core.Rule) -> dict[str, Any]:
    """The library's own, for a constructor that does not name them."""
    aliases = rule.dialect.aliases
    aliased = {name for meaning in aliases.values() for name in settings_in(meaning)}
    plain = [name for name in [*rule.settings, *rule.options] if name not in aliased]
    return dict.fromkeys([*aliases, *plain], ...)


class Spelling:
    """A setting that has no argument is taken to be what the rule claims, and cannot be varied."""

    def __init__(self, maker: Callable[..., Any], setup: Setup, skipped: int = 0) -> None:
        self._options = dict(setup.options)
        self._rule = rule = setup.rule
        self._defaults, is_open = keywords_of(maker, skipped)
        self._optional = _optional_floats(maker)
        self._meaning: dict[str, list[str]] = {}
        self.fixed: set[str] = set()
        self.doubt = ""
        self.notes: list[str] = []
        self.abilities = set() if is_open else {"options"}  # an argument that it names must work
        if rule is None:
            return
        self._claimed: Told = rule.settings | rule.options
        if is_open:
            self._defaults = _usual_keywords(rule) | self._defaults
        for keyword in getattr(maker, "keywords", {}):  # a partial's choices are the user's to keep
            self._defaults.pop(keyword, None)
        dialects = [rule.dialect, *COMMON_DIALECTS]
        free = {*_SWITCHES, *self._claimed} | ({"lr"} if "lr" in core.told(rule) else set())
        for keyword in sorted(
            self._defaults, key=lambda k: k not in {*rule.dialect.aliases, *free}
        ):
            for names in _meanings(keyword, dialects):
                settings = {*settings_in(",".join(names))}
                if "|" in names[0]:
                    settings &= rule.options.keys()
                if names[0].startswith("state.") or (
                    settings <= free and self._fits(keyword, names)
                ):
                    self._meaning[keyword] = names
                    free -= settings
                    break
        self.fixed = free & self._claimed.keys()
        if "lr" not in core.told(rule):
            self._require_no_rate()
        known = {*self._meaning, *self._options, *_NICKNAMES}
        known |= {name for one in dialects for name in (*one.aliases, *one.defaults)}
        numbers = [key for key, x in self._defaults.items() if isinstance(x, float | tuple)]
        unknown, unset = sorted({*numbers} - known), sorted(self.fixed & rule.settings.keys())
        if unknown and unset:
            self.doubt = (
                f"the constructor could not be told {', '.join(unset)}, and its arguments "
                f"{', '.join(unknown)} have names that truestep does not know. Give their values "
                "in options, or wrap it in a function with the rule's names"
            )
        self._leave_foreign_arguments(rule)
        self._pass_on_the_codec(rule)
        for keyword in self._options.keys() & self._meaning.keys():
            if not self._meaning[keyword][0].startswith("state."):
                raise InputError(f"{keyword} is a setting: put it in the rule, not in options")

    def _pass_on_the_codec(self, rule: core.Rule) -> None:
        for keyword in ("block_size", "min_8bit_size"):
            if f" {keyword}=" in rule.words and self._defaults.get(keyword, ...) is not ...:
                self._options.setdefault(keyword, getattr(rule.codec, keyword))

    def _require_no_rate(self) -> None:
        if untold := {*RATES} & self._defaults.keys() - {*self._meaning, *self._options}:
            keyword = min(untold)
            raise InputError(
                f"the constructor takes {keyword}, and the formula has no lr. Call its step size "
                f"lr, or declare which setting that is, as in `alias {keyword}=eta`"
            )

    def _leave_foreign_arguments(self, rule: core.Rule) -> None:
        """An argument for a setting that the rule lacks may mean something else, so it stays."""
        has = self._claimed.keys() | {name for name, value in core.told(rule).items() if value}
        for keyword, [name, *_] in list(self._meaning.items()):
            if name not in _SWITCHES or name in has:
                continue
            default = self._defaults[keyword]
            if keyword in self._options:
                del self._meaning[keyword]
                continue
            if not default or default is ...:
                continue
            if default is not _REQUIRED:
                del self._meaning[keyword]
            what = "was given as 0" if default is _REQUIRED else f"keeps its default, {default}"
            self.notes.append(
                f"the rule has no {name}, and the constructor's argument {keyword} {what}"
            )
            self.doubt = f"{self.notes[-1]}. Give the value that the rule stands for in options"

    def _fits(self, keyword: str, names: list[str]) -> bool:
        default = self._defaults[keyword]
        if default in (_REQUIRED, None, ...):
            return True
        if isinstance(default, tuple | list) and len(names) > 1:
            return len(names) <= len(default)  # a third beta keeps its default
        return len(names) == (len(default) if isinstance(default, tuple | list) else 1)

    def arguments(self, told: Told) -> dict[str, Any]:
        """The settings alone, without the user's options."""
        if self._rule is None:
            required = (key for key, default in self._defaults.items() if _is_required(default))
            rates = {*RATES} & {*required} - self._options.keys()
            return dict.fromkeys(rates, LR_IF_REQUIRED)
        for name in sorted(self.fixed):
            if told[name] != self._claimed[name]:
                raise Unsupported(f"its constructor has no argument for {name}")
        result: dict[str, Any] = {}
        for keyword, names in self._meaning.items():
            default = self._defaults[keyword]
            if names[0].startswith("state."):
                if dtype := self._rule.state_format(names[0].removeprefix("state.")):
                    result[keyword] = dtype
            elif "|" in names[0]:
                result[keyword] = _word(told, keyword, settings_in(names[0]))
            elif len(names) > 1:
                usual = default if isinstance(default, tuple | list) else [...] * len(names)
                given = map(functools.partial(_value, told), names, usual)
                result[keyword] = (*given, *usual[len(names) :])
            elif default is not ... or told.get(names[0], True) or not self._is_off(names[0]):
                is_optional = keyword in self._optional and not self._rule.is_on_axes
                result[keyword] = _value(told, names[0], None if is_optional else default)
        return result

    def _is_off(self, name: str) -> bool:
        """By default, so that a constructor which may lack the argument need not be given it."""
        return self._rule is not None and self._rule.dialect.defaults.get(name) in ("0", "false")

    def switches(self, arguments: dict[str, Any]) -> list[str]:
        """Those of the arguments that turn one of the rule's options on or off."""
        return [key for key in self._meaning if isinstance(arguments.get(key), bool)]

    def with_options(self, told: Told) -> dict[str, Any]:
        return self.arguments(told) | self._options


def _word(told: Told, keyword: str, words: list[str]) -> str:
    on = [word for word in words if told.get(word)] or words[:1]
    if len(on) > 1:
        raise Unsupported(f"its argument {keyword} is one of {' and '.join(on)}, and not both")
    return on[0]


def _value(told: Told, name: str, default: Any) -> Any:
    value = -told[name[1:]] if name.startswith("-") else told[name]
    if default is None and value == 0 and name != "lr":  # how the libraries spell "off"
        return None
    is_a_count = name == "min_factored" or (type(default) is int and default > 1)
    return int(value) if is_a_count and value == int(value) else value


def _is_required(default: Any) -> bool:
    """Older PyTorch optimizers say so by the default `torch.optim.optimizer.required`."""
    return default is _REQUIRED or type(default).__name__ == "_RequiredParameter"
