"""The report of a watch, for a person."""

import textwrap
from collections.abc import Iterator

from _truestep import core

from truestep.reports import Diagnosed
from truestep.watching.ledger import Ledger
from truestep.watching.summary import Data, headline, optimizer_name, summarize
from truestep.watching.wording import counted

_LABEL_WIDTH, _WIDTH = 15, 100
Lines = Iterator[tuple[str, str]]
_MOST_RIVALS = 8
_BASES = {
    "proved": "the part of the envelope that is proved in Coq",
    "tested": "the part of the envelope that is only tested: no proof covers ",
    "observed": "what was observed, and no rounding bound",
}


class WatchReport(Diagnosed):
    """What a watch found, and what it did not look at. docs/watch.md lists the keys of `data`."""


def _range(bounds: list[float | str]) -> str:
    return str(bounds[0]) if bounds[0] == bounds[1] else f"[{bounds[0]}, {bounds[1]}]"


def _witness(witness: Data) -> Lines:
    where = f"{witness['tensor']}/{witness['array']}, index {witness['index']}"
    yield "first outside", f"{where}, at watched step {witness['watched_step']}"
    if witness["inputs"]:
        yield "  inputs", ", ".join(f"{k} {_range(v)}" for k, v in witness["inputs"].items())
    yield "  seen", str(witness["seen"])
    yield "  allowed", _range(witness["allowed"])


def _findings(data: Data) -> Lines:
    for i, finding in enumerate(data["findings"]):
        if i > 0:
            yield finding["verdict"], headline(finding, data["world_size"])
        is_a_cause = bool(data["causes"]) and finding["verdict"] == "fail"
        yield "cause" if is_a_cause else "found", finding["diagnosis"]
        oracle = finding["oracle"] or {}
        if is_a_cause and oracle.get("also_fits"):
            yield "also fits", "; ".join(oracle["also_fits"])
        if "first_outside" in oracle:
            yield from _witness(oracle["first_outside"])
        if finding["times"] > 1:
            yield "again", counted(finding["times"] - 1, "more time")


def _coverage(entry: Data, world: int) -> Lines:
    yield "optimizer", optimizer_name(entry, world)
    if entry["rule"]:
        yield "  rule", entry["rule"]
        yield "  arithmetic", entry["arithmetic"]
    continuity = f"{counted(entry['steps'], 'step')} of {counted(entry['tensors'], 'tensor')}"
    if entry["instances"] > 1:
        continuity += f", in {entry['instances']} optimizers"
    if entry["resumes"]:
        continuity += f"; {counted(entry['resumes'], 'correct resume')}"
    if entry["skipped_steps"]:
        continuity += f"; {entry['skipped_steps']:,} skipped by GradScaler"
    yield "  continuity", continuity
    sizes = (
        f"{counted(entry['judged_tensors'], 'tensor')}, {counted(entry['sampled_steps'], 'step')}"
    )
    if entry["sampled_steps"]:
        sizes += f" up to watched step {entry['last_sampled_step']}"
    outcome = f"{entry['outside']:,} outside, {entry['unjudged']:,} unjudged"
    yield "  checked", f"{counted(entry['checked'], 'element-step')} ({sizes}); {outcome}"
    if entry["lr_resolution"]:
        yield "  resolution", f"a relative error of {entry['lr_resolution']:g} in lr would show"
    if rivals := entry["not_ruled_out"]:
        more = len(rivals) - _MOST_RIVALS
        yield "  rivals left", ", ".join(rivals[:_MOST_RIVALS]) + f", and {more} more" * (more > 0)


def _lines(data: Data) -> Lines:
    yield data["verdict"], data["reason"]
    yield from _findings(data)
    for line in data["evidence"]:
        yield "evidence", line
    for hazard in data["hazards"]:
        yield "hazard", f"{hazard['name']}: {hazard['description']}"
    for entry in data["optimizers"]:
        yield from _coverage(entry, data["world_size"])
    if data["basis"] != "nothing":
        yield "rests on", _BASES[data["basis"]] + ", or ".join(data["unproved"])
    for gap in data["not_checked"]:
        yield "not checked", gap
    for note in data["notes"]:
        yield "note", note


def report_of(ledgers: dict[int, Ledger], world: int, why_not_all: str = "") -> WatchReport:
    data = summarize(ledgers, world, why_not_all)
    paragraphs = [
        textwrap.fill(
            core.printable(text),
            _WIDTH,
            initial_indent=label.ljust(_LABEL_WIDTH),
            subsequent_indent=" " * _LABEL_WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in _lines(data)
    ]
    return WatchReport(data["verdict"], "\n".join(paragraphs), data)
