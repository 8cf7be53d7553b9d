"""Runs `identify` on each optimizer at its defaults, and holds the answer to its own rule."""

import time
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from _truestep import core

import truestep
from truestep.subjects.spelling import LR_IF_REQUIRED, RATES, keywords_of
from truestep.survey.classes import Exported
from truestep.survey.entries import OPTIONS
from truestep.survey.table import as_text

NAMED, WRONG, UNNAMED, LEFT_OUT = "named", "**wrong**", "not named", "left out"


class Naming(NamedTuple):
    outcome: str
    text: str  # the rule that it found, or why there is none
    seconds: float = 0


def _missing_lr(subject: Any) -> dict[str, float]:
    defaults, _ = keywords_of(subject, skipped=0)
    return {name: LR_IF_REQUIRED for name in RATES if defaults.get(name, LR_IF_REQUIRED) is None}


def _is_its_own(match: str, exported: Exported, was_given_an_lr: bool) -> bool:
    name = exported.rule_name
    if name not in {dialect.name for dialect in core.dialects()}:
        return False
    has_an_lr = "lr" in core.Rule(name).settings and not was_given_an_lr
    return not truestep.diff(
        match, name if has_an_lr else f"{name} lr={LR_IF_REQUIRED}"
    ).differences


def name_one(exported: Exported) -> Naming:
    reason = core.not_modelled().get(exported.rule_name, "")
    if not exported.steps_from_gradients:
        return Naming(LEFT_OUT, reason)
    warnings.simplefilter("ignore")
    subject, start = exported.load(), time.perf_counter()
    lr = _missing_lr(subject)
    try:
        found = truestep.identify(subject, options=OPTIONS.get(exported.rule_name, {}) | lr)
    except Exception as error:  # whatever a library raises is its answer
        return Naming(UNNAMED, reason or str(error))
    seconds = time.perf_counter() - start
    if found.matches:
        match = found.matches[0]
        return Naming(NAMED if _is_its_own(match, exported, bool(lr)) else WRONG, match, seconds)
    return Naming(UNNAMED, reason or "no rule matches", seconds)


def to_markdown(rows: list[tuple[Exported, Naming]], versions: Mapping[str, str]) -> str:
    counts = Counter(naming.outcome for _, naming in rows)
    tried = len(rows) - counts[LEFT_OUT]
    lines = [
        "# What identify names",
        "",
        f"Written by `python -m truestep.survey --identify` with truestep {truestep.__version__}. "
        "[The survey](survey.md#naming-every-optimizer) has the method.",
        "",
        f"Of {len(rows)} optimizers, {tried} step from gradients alone. `identify` names "
        f"{counts[NAMED]} of those ({counts[NAMED] / max(tried, 1):.0%}), and {counts[WRONG]} "
        "wrongly.",
    ]
    library = None
    for exported, naming in rows:
        if exported.library != library:
            library = exported.library
            lines += ["", f"## {library} {as_text(versions[library])}", ""]
            lines += ["| Optimizer | Outcome | Its first match, or the reason |", "|---|---|---|"]
        said = f"`{naming.text}`" if naming.outcome in (NAMED, WRONG) else as_text(naming.text)
        lines.append(f"| `{exported.name}` | {naming.outcome} | {said} |")
    return "\n".join(lines) + "\n"
