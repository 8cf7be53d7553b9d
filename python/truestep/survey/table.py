"""The survey's results as a page of Markdown."""

import platform
import re
from collections.abc import Mapping
from itertools import groupby

import truestep
from truestep.survey.cells import Cell, Task
from truestep.survey.entries import Entry
from truestep.survey.findings import FINDINGS, Finding, finding_for

_OF_FINDINGS = (
    "Each script shows its finding without truestep, and exits 1 while it is there. Where a "
    "finding is a gap between a library's code and its documentation, the rule mostly states the "
    "code, so the row below passes."
)
_LEGEND = (
    "An empty cell was not probed. A profile is for 64 or for 16 bits, and in it `own` stands for "
    "the column's dtype. Words in italics are "
    "[hazards](check.md#hazards): what the rule suffers in that arithmetic at those settings."
)


def as_text(text: str) -> str:
    """A library's message may hold anything."""
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(text.split()))


class _Notes:
    """Each distinct note gets the next number."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    def number(self, text: str) -> int:
        if text not in self.texts:
            self.texts.append(text)
        return self.texts.index(text) + 1


def _reason(cell: Cell) -> str:
    reason = cell.data.get("reason", cell.text)
    reason = re.sub(r"^[\d,]+ of [\d,]+ (weight updates cannot be judged)", r"most \1", reason)
    reason = re.sub(r"^\S+ (cannot take its first step)", r"it \1", reason)
    return as_text(reason[:1].upper() + reason[1:]).removesuffix(".") + "."


def _summary(task: Task, cell: Cell, listed: list[Finding], notes: _Notes) -> str:
    if cell.verdict != "fail":
        note = "" if cell.verdict == "pass" else f" (note {notes.number(_reason(cell))})"
        hazards = [hazard["name"] for hazard in cell.data.get("hazards", [])]
        return cell.verdict + note + (f"; *{', '.join(hazards)}*" if hazards else "")
    found = {case: finding_for(task, case) for case in cell.failed_cases}
    references = [f"finding {k}" for k, one in enumerate(listed, start=1) if one in found.values()]
    if others := [case for case, one in found.items() if one not in listed]:
        text = f"**Not confirmed:** {others[0]} fails. {as_text(cell.data['diagnosis'])}."
        references.append(f"note {notes.number(text)}")
    return f"**fail** ({', '.join(references)})"


def _findings(listed: list[Finding], versions: Mapping[str, str]) -> list[str]:
    lines = ["", "## Findings", "", _OF_FINDINGS, ""] if listed else []
    for k, one in enumerate(listed, start=1):
        release = f"{one.library} {as_text(versions[one.library])}"
        script = f"[Script](../examples/survey/{one.script}.py)."
        lines.append(f"{k}. **{release}.** {one.summary} {script}")
    return lines


def to_markdown(
    cells: list[tuple[Task, Cell]],
    versions: Mapping[str, str],
    gpu: str | None = None,
    shown: Mapping[Finding, str] | None = None,
) -> str:
    """`gpu` is the name of the one that was used.

    `shown` has the findings that their scripts showed, each with its library's version.
    """
    machine = f"an {as_text(gpu)}" if gpu else f"the CPU ({platform.machine()})"
    met = {finding_for(task, case) for task, cell in cells for case in cell.failed_cases}
    listed = [one for one in FINDINGS if one in (met if shown is None else shown)]
    lines = [
        "# Findings and conformance table" + (" on a GPU" if gpu else ""),
        "",
        f"Written by `python -m truestep.survey` with truestep {truestep.__version__}, on "
        f"{machine}. [The survey](survey.md) has the method.",
        *_findings(listed, {one.library: x for one, x in (shown or {}).items()} | dict(versions)),
    ]
    dtypes, notes = list(dict.fromkeys(task.dtype for task, _ in cells)), _Notes()
    for library, own in groupby(cells, lambda pair: pair[0].entry.library):
        heads = ["Optimizer", "Rule", "Profiles", *dtypes]
        lines += ["", f"## {library} {as_text(versions[library])}", ""]
        lines += [f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
        for entry, row in groupby(own, lambda pair: pair[0].entry):
            said = {task.dtype: _summary(task, cell, listed, notes) for task, cell in row}
            parts = [entry.name, f"`{entry.rule}`", _profiles(entry)]
            lines.append(f"| {' | '.join([*parts, *(said.get(x, '') for x in dtypes)])} |")
    lines += ["", "## Notes", "", _LEGEND, ""]
    lines += [f"{k}. {text}" for k, text in enumerate(notes.texts, start=1)]
    return "\n".join(lines).rstrip() + "\n"


def _profiles(entry: Entry) -> str:
    by_width = {64: entry.float64_profile, 16: entry.profile.format(dtype="own")}
    return "; ".join(f"{bits}: `{words}`" for bits, words in by_width.items() if words)
