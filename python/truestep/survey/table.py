"""The survey's results as a page of Markdown."""

import platform
import re
from collections.abc import Mapping

import truestep
from truestep.survey.cells import Cell
from truestep.survey.entries import Entry
from truestep.survey.findings import FINDINGS, finding_for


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


def _explanations(entry: Entry, dtype: str, cell: Cell) -> list[str]:
    if cell.verdict == "pass":
        return []
    if cell.verdict != "fail":
        reason = cell.data.get("reason", cell.text)
        reason = re.sub(r"^[\d,]+ of [\d,]+ (element-steps cannot be judged)", r"most \1", reason)
        return [_as_text(reason[:1].upper() + reason[1:]) + "."]
    found = {case: finding_for(entry, dtype, case) for case in cell.failed_cases}
    notes = [
        f"{one.summary} [Confirmed](../examples/survey/{one.script}.py)."
        for one in FINDINGS
        if one in found.values()
    ]
    if others := [case for case, one in found.items() if one is None]:
        notes.append(f"**Not confirmed:** {others[0]} fails. {_as_text(cell.data['diagnosis'])}.")
    return notes


def to_markdown(rows: list[tuple[Entry, dict[str, Cell]]], versions: Mapping[str, str]) -> str:
    dtypes, notes = list(rows[0][1]), _Notes()
    lines = [
        "# Conformance table",
        "",
        f"Written by `python -m truestep.survey` with truestep {truestep.__version__}, on the CPU "
        f"({platform.machine()}). [The survey](survey.md) has the method.",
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
            numbers = [str(notes.number(text)) for text in _explanations(entry, dtype, cell)]
            verdict = "**fail**" if cell.verdict == "fail" else cell.verdict
            shown.append(f"{verdict} ({', '.join(numbers)})" if numbers else verdict)
        lines.append(f"| {' | '.join(shown)} |")
    lines += ["", "## Notes", "", "In a profile, `own` stands for the column's dtype.", ""]
    lines += [f"{k}. {text}" for k, text in enumerate(notes.texts, start=1)]
    return "\n".join(lines).rstrip() + "\n"
