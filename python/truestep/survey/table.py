"""The survey's results as a page of Markdown."""

import platform
import re
from collections.abc import Mapping

import truestep
from truestep.survey.cells import Cell
from truestep.survey.entries import Entry
from truestep.survey.findings import FINDINGS, finding_for

_LEGEND = (
    "In a profile, `own` stands for the column's dtype. Words in italics are "
    "[hazards](check.md#hazards): what the rule suffers in that arithmetic at those settings."
)


def _as_text(text: str) -> str:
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


def _explanations(entry: Entry, dtype: str, cell: Cell, on_gpu: bool) -> list[str]:
    if cell.verdict == "pass":
        return []
    if cell.verdict != "fail":
        reason = cell.data.get("reason", cell.text)
        reason = re.sub(r"^[\d,]+ of [\d,]+ (element-steps cannot be judged)", r"most \1", reason)
        return [_as_text(reason[:1].upper() + reason[1:]) + "."]
    found = {case: finding_for(entry, dtype, case, on_gpu) for case in cell.failed_cases}
    notes = [
        f"{one.summary} [Confirmed](../examples/survey/{one.script}.py)."
        for one in FINDINGS
        if one in found.values()
    ]
    if others := [case for case, one in found.items() if one is None]:
        notes.append(f"**Not confirmed:** {others[0]} fails. {_as_text(cell.data['diagnosis'])}.")
    return notes


def _summary(cell: Cell, notes: list[int]) -> str:
    text = "**fail**" if cell.verdict == "fail" else cell.verdict
    if notes:
        text += f" ({', '.join(map(str, notes))})"
    hazards = [hazard["name"] for hazard in cell.data.get("hazards", [])]
    return f"{text}; *{', '.join(hazards)}*" if hazards and cell.verdict != "fail" else text


def to_markdown(
    rows: list[tuple[Entry, dict[str, Cell]]], versions: Mapping[str, str], gpu: str | None = None
) -> str:
    """`gpu` is the name of the one that was used."""
    machine = f"an {_as_text(gpu)}" if gpu else f"the CPU ({platform.machine()})"
    dtypes, notes = list(rows[0][1]), _Notes()
    lines = [
        "# Conformance table" + (" on a GPU" if gpu else ""),
        "",
        f"Written by `python -m truestep.survey` with truestep {truestep.__version__}, on "
        f"{machine}. [The survey](survey.md) has the method.",
    ]
    library = None
    for entry, cells in rows:
        if entry.library != library:
            library = entry.library
            heads = ["Optimizer", "Rule", "16-bit profile", *dtypes]
            lines += ["", f"## {library} {_as_text(versions[library])}", ""]
            lines += [f"| {' | '.join(heads)} |", "|---" * len(heads) + "|"]
        shown = [entry.name, f"`{entry.rule}`", f"`{entry.profile.format(dtype='own')}`"]
        for dtype, cell in cells.items():
            explanations = _explanations(entry, dtype, cell, gpu is not None)
            shown.append(_summary(cell, [*map(notes.number, explanations)]))
        lines.append(f"| {' | '.join(shown)} |")
    lines += ["", "## Notes", "", _LEGEND, ""]
    lines += [f"{k}. {text}" for k, text in enumerate(notes.texts, start=1)]
    return "\n".join(lines).rstrip() + "\n"
