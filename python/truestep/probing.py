"""Drives a live optimizer through chosen inputs."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from _truestep import core

from truestep.arguments import dtype_name, kind_of, optional_dtype, rule_from, whole_number
from truestep.checking import is_trace, read_trace
from truestep.errors import InputError
from truestep.reports import Identification, Report
from truestep.subjects import subject_from
from truestep.subjects.base import Setup, Subject

_CODE_PATH = re.compile(r"\b(fused|foreach)\s*[=:]\s*(true|false)\b", re.IGNORECASE)


def options_from(options: object, rule: str | None) -> dict[str, Any]:
    """A rule that is pasted from PyTorch code may name the code path, which is then taken."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options is a dict of constructor arguments, not {kind_of(options)}")
    named = {key.lower(): value.lower() == "true" for key, value in _CODE_PATH.findall(rule or "")}
    return named | dict(options or {})


def profiles_from(dtypes: Any) -> dict[str, str]:
    """Each dtype's name, and what it adds to the rule."""
    if isinstance(dtypes, str) or not isinstance(dtypes, Iterable) or isinstance(dtypes, type):
        dtypes = [dtypes]
    given = dtypes if isinstance(dtypes, Mapping) else dict.fromkeys(dtypes, "")
    if not given:
        raise InputError("dtypes is empty, so nothing would be probed")
    return {dtype_name(dtype): profile for dtype, profile in given.items()}


def probe(
    subject: Any,
    rule: str,
    *,
    dtypes: Any = ("float32",),
    options: Mapping[str, Any] | None = None,
    device: Any = None,
    seed: int = 1,
    only: str | None = None,
    huge: bool = False,
    state: bool | None = None,
    writes_gradient: bool = False,
) -> Report:
    """Holds an optimizer to a rule, on inputs that are chosen to show faults.

    `dtypes` is a list, or a dict that gives each dtype's profile: {"bfloat16": "compute=float32"}.
    `options` go to the constructor as they are; its settings come from the rule.
    `only` names a family or a case. Such a probe can fail, but not pass.
    `huge` adds a tensor of over 2^31 elements.
    `state=True` holds the optimizer's state to the rule too, and False does not read it.
    By default, a probe in which only the state is wrong is inconclusive.
    `writes_gradient` allows it to change the gradient.
    """
    rule_from(rule)
    seed = whole_number("seed", seed, 0)
    if not isinstance(only, str | None):
        raise InputError(f"only is the name of one family or case, not {kind_of(only)}")
    rules = {name: rule_from(f"{rule} {more}") for name, more in profiles_from(dtypes).items()}
    parts = {}
    for dtype, claimed in rules.items():
        setup = Setup(claimed, dtype, options_from(options, rule), device, writes_gradient)
        arguments = claimed, dtype, seed, bool(huge), only or ""
        if isinstance(subject, str):
            parts[dtype] = core.probe(builtin(subject, setup), *arguments)
        else:
            parts[dtype] = _probe_one(subject_from(subject, setup), arguments, state)
    return Report(parts)


def _probe_one(
    subject: Subject, arguments: tuple[core.Rule, str, int, bool, str], state: bool | None
) -> core.Report:
    if state is False:
        subject.abilities.discard("shows_state")
    report = core.probe(subject, *arguments)
    found = json.loads(report.json)
    if found["verdict"] != "fail" or "first_outside" not in found:
        return report
    if subject.doubt and found["first_failure"].startswith("formula/"):
        report.leave_open(subject.doubt)
        return report
    if state is not None or found["first_outside"]["array"].endswith("param"):
        return report
    # State that has the rule's name need not have its meaning: it may be stored corrected, say.
    # That shows in the first two families, so state that has passed those is the rule's.
    if not arguments[-1] and not found["first_failure"].startswith(("formula/", "options/")):
        return report
    subject.abilities.discard("shows_state")
    unseen = core.probe(subject, *arguments)
    if json.loads(unseen.json)["verdict"] == "fail":
        if arguments[-1]:
            return report
        unseen.add_note("the optimizer's state is not the rule's either, and was left unread")
        return unseen
    report.leave_open(
        "the optimizer's state is not the rule's, but no step of its parameters is wrong. "
        "state=True requires the rule's state, and state=False judges the parameters alone"
    )
    return report


def builtin(name: str, setup: Setup) -> str:
    if setup.options or setup.device is not None:
        raise InputError(f"the built-in subject {name!r} takes no options and no device")
    return name


def identify(
    subject: Any,
    hint: str | None = None,
    *,
    dtype: Any = None,
    options: Mapping[str, Any] | None = None,
    device: Any = None,
) -> Identification:
    """Finds the rules that a trace or a live optimizer passes as.

    The hint's settings are tried first. An optimizer is built with them, or else with its defaults.
    """
    hinted, name = None if hint is None else rule_from(hint), optional_dtype(dtype)
    if is_trace(subject):
        if options or device is not None:
            raise InputError("a trace takes no options and no device")
        text, data = core.identify_trace(read_trace(subject, name), hinted, name)
    else:
        setup = Setup(hinted, name or "float32", options_from(options, hint), device)
        live = subject_from(subject, setup)
        text, data = core.identify_subject(live, hinted, name, live.tells_settings)
    return Identification(text, json.loads(data))
