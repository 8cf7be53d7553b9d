"""Drives a live optimizer through chosen inputs."""

import functools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from _truestep import core

from truestep.arguments import (
    dtype_name,
    ids_from,
    kind_of,
    optional_dtype,
    optional_rule,
    options_from,
    rule_from,
    whole_number,
)
from truestep.checking import is_trace, read_trace
from truestep.errors import InputError, Unsupported
from truestep.reports import Identification, Report
from truestep.subjects import builtin, subject_from
from truestep.subjects.base import Setup, Subject, name_of
from truestep.subjects.identified import Identified


def _profiles_from(dtypes: Any) -> dict[str, str]:
    """Each dtype's name, and what it adds to the rule."""
    if isinstance(dtypes, str) or not isinstance(dtypes, Iterable) or isinstance(dtypes, type):
        dtypes = [dtypes]
    given = dtypes if isinstance(dtypes, Mapping) else dict.fromkeys(dtypes, "")
    if not given:
        raise InputError("dtypes is empty, so nothing would be probed")
    return {dtype_name(dtype): profile for dtype, profile in given.items()}


def _shapes_from(shapes: Any) -> list[str]:
    if shapes is None:
        return []
    given = [*shapes] if isinstance(shapes, Iterable) and not isinstance(shapes, str) else []
    if not given or not all(isinstance(shape, tuple | list) for shape in given):
        raise InputError(f"shapes is a list of shapes, such as [(64, 32), (None,)], not {shapes!r}")
    return [
        ",".join("any" if n is None else str(whole_number("a length", n, 1)) for n in shape) or "()"
        for shape in given
    ]


def probe(
    subject: Any,
    rule: str,
    *,
    dtypes: Any = ("float32",),
    options: Mapping[str, Any] | None = None,
    device: Any = None,
    shapes: Iterable[Sequence[int | None]] | None = None,
    seed: int = 1,
    only: str | None = None,
    huge: bool = False,
    state: bool | None = None,
    writes_gradient: bool = False,
    allow: Iterable[str] = (),
) -> Report:
    """Runs an optimizer on inputs that are chosen to show faults, and judges every step.

    Args:
        subject: A step function; a PyTorch, Optax or Keras optimizer's constructor; or "cpu",
            "cuda" or "reference" for one of truestep's own.
        rule: What it claims to compute, such as "torch.adamw". Its settings come from this.
        dtypes: The formats to probe: a list, or a dict that says how each one rounds, such as
            `{"bfloat16": "compute=float32"}`.
        options: More arguments for the constructor, such as `{"fused": True}`.
        device: Where the tensors are, such as "cuda".
        shapes: The only shapes that it takes, with None for any length: `[(None, None)]`.
        seed: Fixes all inputs.
        only: Runs one family or case. Such a probe can fail, but not pass.
        huge: Adds a tensor of over 2^31 elements.
        state: True holds the optimizer's state to the rule too, and False does not read it. By
            default, a probe in which only the state is wrong is inconclusive.
        writes_gradient: Allows it to change the gradient.
        allow: The ids of known causes or cases. The report is `ok` if nothing else fails.

    Example:
        >>> import truestep
        >>> def step(param, grad, state, t, settings):
        ...     param += settings["lr"] * grad
        >>> truestep.probe(step, "paper.gd lr=0.1").causes[0]["id"]
        'formula/direction'
    """
    rule_from(rule)
    seed = whole_number("seed", seed, 0)
    if not isinstance(only, str | None):
        raise InputError(f"only is the name of one family or case, not {kind_of(only)}")
    rules = {name: rule_from(f"{rule}\n{more}") for name, more in _profiles_from(dtypes).items()}
    patterns, allowed, parts = _shapes_from(shapes), ids_from(allow), {}
    for dtype, claimed in rules.items():
        given = options_from(options, rule)
        setup = Setup(claimed, dtype, given, device, writes_gradient, has_few_shapes=bool(only))
        run = functools.partial(
            core.probe,
            rule=claimed,
            dtype=dtype,
            seed=seed,
            huge=bool(huge),
            only=only or "",
            shapes=patterns,
            allow=allowed,
        )
        if isinstance(subject, str):
            parts[dtype] = run(builtin(subject, setup))
        else:
            live = subject_from(subject, setup)
            parts[dtype] = _with_limits(_probe_live(live, run, state, is_whole=not only), live)
    return Report(parts)


def _with_limits(report: core.Report, subject: Subject) -> core.Report:
    """Runs with state that has no model were not judged, so the others can fail but not pass."""
    for note in subject.notes:
        report.add_note(note)
    found = json.loads(report.json)
    if subject.unmodelled and (found["ok"] or found["verdict"] != "fail"):
        report.leave_open(subject.unmodelled)
    return report


def _probe_live(
    subject: Subject, run: Callable[..., core.Report], state: bool | None, is_whole: bool
) -> core.Report:
    """Leaves a failure open if the constructor's names or the state's meaning may explain it."""
    if state is False:
        subject.abilities.discard("shows_state")
    report = run(subject)
    found = json.loads(report.json)
    if found["ok"] or found["verdict"] != "fail" or "first_outside" not in found:
        return report
    if any(cause["id"] == "memory/first-run" for cause in found["causes"]):
        return report  # a second probe would not see it
    if subject.doubt and found["first_failure"].startswith("formula/"):
        report.leave_open(subject.doubt)
        return report
    if state is not None or found["first_outside"]["array"].endswith("param"):
        return report
    # State that has the rule's name need not have its meaning: it may be stored corrected, say.
    # That shows in the first two families, so state that has passed those is the rule's.
    if not found["first_failure"].startswith(("formula/", "options/")) and (
        is_whole or not json.loads(run(subject, only="formula").json)["outside"]
    ):
        return report
    subject.abilities.discard("shows_state")
    unseen = run(subject)
    without_state = json.loads(unseen.json)
    if without_state["verdict"] == "fail" and not without_state["ok"]:
        case = next(one for one in found["cases"] if one["id"] == found["first_failure"])
        is_mostly_right = 2 * case["outside"] < case["checked"]  # so it means what the rule does
        if not is_whole or (is_mostly_right and (found["causes"] or not without_state["causes"])):
            return report
        name = found["first_outside"]["array"].rpartition("/")[2]
        unseen.add_note(
            f"the optimizer's {name} is not the rule's either. It may mean something else, so all "
            "state was left unread; state=True judges it, and may find the cause"
        )
        return unseen
    report.leave_open(
        "the optimizer's state is not the rule's, but no step of its parameters is wrong. "
        "state=True requires the rule's state, and state=False judges the parameters alone"
    )
    return report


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
    hinted, name = optional_rule(hint), optional_dtype(dtype)
    if is_trace(subject):
        if options or device is not None:
            raise InputError("a trace takes no options and no device")
        text, data = core.identify_trace(read_trace(subject, name), hinted, name)
    else:
        if hinted is None and not options and (own := _muon_rule_of(subject)):
            hinted = core.Rule(own)
        setup = Setup(hinted, name or "float32", options_from(options, hint), device)
        live = subject_from(subject, setup)
        text, data = _identify_live(live, hinted, name)
    return Identification(text, json.loads(data))


def _muon_rule_of(subject: Any) -> str | None:
    """A Muon is tried only as a hint, so a library's own class is its own hint."""
    package, own = name_of(subject).partition(".")[0], name_of(subject).rpartition(".")[2].lower()
    known = {dialect.name for dialect in core.dialects()}
    return f"{package}.muon" if own == "muon" and f"{package}.muon" in known else None


def _identify_live(live: Subject, hint: core.Rule | None, dtype: str | None) -> tuple[str, str]:
    subject = Identified(live)
    package, own = live.name.partition(".")[0], live.name.rpartition(".")[2].lower()
    libraries = [f"{package}.{own}", package, live.framework]
    try:
        return core.identify_subject(
            subject, hint, dtype, live.tells_settings, libraries, live.supplied_lr
        )
    except Unsupported:
        if subject.first_error is None:
            raise
    raise subject.first_error  # it took no run at all, and this has the subject's own traceback
