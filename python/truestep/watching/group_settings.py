"""Reads a rule's settings from a parameter group, and from the user's text, however spelled."""

import numbers
import re
from collections.abc import Iterator
from typing import Any

import torch
from _truestep import core

from truestep.errors import InputError
from truestep.subjects.spelling import COMMON_DIALECTS, keywords_of, settings_in

Group = dict[str, Any]

# These mean different things to different optimizers, so only the same one may lend them.
_AMBIGUOUS = {"alpha", "d", "decay", "momentum", "rho"}
_NICKNAMES = {"wd": "weight_decay"}
_CODE_PATHS = {"foreach", "fused", "capturable", "differentiable", "triton"}
_IN_THE_FIRST_BETA = {"bitsandbytes.sgd": "momentum", "bitsandbytes.rmsprop": "alpha"}
_OFF_IF_NONE = ("weight_decay", "momentum")


def _borrowed_aliases(own: core.Dialect) -> dict[str, str]:
    return _NICKNAMES | {
        name: meaning
        for dialect in COMMON_DIALECTS
        for name, meaning in dialect.aliases.items()
        if name not in _AMBIGUOUS or dialect.name.partition(".")[2] == own.name.partition(".")[2]
    }


def _entries(group: Group, aliases: dict[str, str]) -> Iterator[tuple[str, Any]]:
    for name, given in group.items():
        values = given if isinstance(given, tuple | list) else [given]
        keys = aliases.get(name, name).split(",")
        yield from zip(keys, values, strict=True) if len(keys) == len(values) else [(name, given)]


def _setting_names(rule: core.Rule) -> set[str]:
    """With those that have no default."""
    return {*rule.settings, *rule.dialect.defaults} - rule.options.keys()


def _options_chosen(word: str, words: list[str], options: set[str]) -> dict[str, str]:
    if word not in words:
        raise InputError(f"{word!r} is none of {', '.join(words)}")
    return {name: "true" if name == word else "false" for name in words if name in options}


def _words(group: Group, aliases: dict[str, str], rule: core.Rule) -> dict[str, str]:
    numeric, options = _setting_names(rule), set(rule.options)
    is_a_formula = not rule.is_on_axes
    words: dict[str, str] = {}
    for signed, value in _entries(group, aliases):
        sign, key = (-1, signed[1:]) if signed.startswith("-") else (1, signed)
        if "|" in key:
            words |= _options_chosen(str(value).lower(), settings_in(key), options)
        elif key in options and value is not None:
            words[key] = "true" if value else "false"
        elif key in numeric and isinstance(value, numbers.Real | torch.Tensor):
            words[key] = repr(sign * float(value))
        elif key in numeric and value is None and (key in _OFF_IF_NONE or is_a_formula):
            words[key] = "0"
    return words


def words_in(group: Group, rule: core.Rule) -> dict[str, str]:
    """The rule's own spellings come before those of other libraries."""
    dialect = rule.dialect
    if (name := _IN_THE_FIRST_BETA.get(dialect.name.removesuffix("8bit"))) and "betas" in group:
        group = {key: x for key, x in group.items() if key != "betas"} | {name: group["betas"][0]}
    own = _words(group, dialect.aliases, rule)
    if _setting_names(rule) <= own.keys() or not (rule.is_on_axes or rule.is_typed):
        return own
    others = {name: value for name, value in group.items() if name not in own}
    return _words(others, _borrowed_aliases(dialect), rule) | own


def unspelled_arguments(kind: type, group: Group, rule: core.Rule) -> set[str]:
    """The class's arguments that the rule has no word for, and that are not at their defaults."""
    spelled = {*rule.dialect.aliases, *rule.dialect.defaults, *_CODE_PATHS}
    defaults, _ = keywords_of(kind, skipped=1)
    return {
        name
        for name in defaults.keys() & group.keys() - spelled
        if (group[name] or None) != (defaults[name] or None)
    }


def unshown_arguments(kind: type, group: Group, rule: core.Rule) -> set[str]:
    """What the class can be given of the rule, and keeps elsewhere than in its groups."""
    aliases, (keywords, _) = rule.dialect.aliases, keywords_of(kind, skipped=1)
    given = {name for key in keywords for name in settings_in(aliases.get(key, key))}
    return given & {*rule.settings, *rule.options} - words_in(group, rule).keys() - group.keys()


def stated_in(text: str) -> set[str]:
    """The settings that a rule's text names. A parsed rule cannot tell them from its defaults."""
    rule = core.Rule(text)
    keys = re.findall(r"([\w.]+)\s*=", text.rpartition("}")[2])
    meanings = [rule.dialect.aliases.get(key, key) for key in keys]
    return {key for one in meanings for key in settings_in(one)} & rule.settings.keys()
