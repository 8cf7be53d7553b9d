"""Runs `identify` on each optimizer at its defaults, and holds the answer to its own rule."""

import time
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from _truestep import core

import truestep
from truestep.survey.classes import Exported
from truestep.survey.entries import OPTIONS
from truestep.survey.table import as_text

NAMED, WRONG, UNNAMED, LEFT_OUT = "named", "**wrong**", "not named", "left out"
_LR_IF_REQUIRED = "lr=1e-3"


class Naming(NamedTuple):
    outcome: str
    text: str  # the rule that it found, or why there is none
    seconds: float = 0


def _is_its_own(match: str, exported: Exported) -> bool:
    if exported.rule_name not in {dialect.name for dialect in core.dialects()}:
        return False
    own = core.Rule(exported.rule_name)
    expected = str(own) if "lr" in own.settings else f"{own} {_LR_IF_REQUIRED}"
    return not truestep.diff(match, expected).differences


def name_one(exported: Exported) -> Naming:
    reason = core.not_modelled().get(exported.rule_name, "")
    if not exported.steps_from_gradients:
        return Naming(LEFT_OUT, reason)
    warnings.simplefilter("ignore")
    subject, start = exported.load(), time.perf_counter()
    try:
        found = truestep.identify(subject, options=OPTIONS.get(exported.rule_name))
    except Exception as error:  # whatever a library raises is its answer
        return Naming(UNNAMED, reason or str(error))
    seconds = time.perf_counter() - start
    if found.matches:
        match = found.matches[0]
        return Naming(NAMED if _is_its_own(match, exported) else WRONG, match, seconds)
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
