"""All of a watch's data as labelled rows, for someone who has read the summary."""

from collections.abc import Iterator

from _truestep import core

from truestep.watching.summary import Data, headline, optimizer_name
from truestep.watching.wording import counted

Rows = Iterator[tuple[str, str]]

_MOST_RIVALS = 8


def bracketed_ids(finding: Data) -> str:
    return f"[{', '.join(finding['ids'])}]"


def _range(bounds: list[float | str]) -> str:
    return str(bounds[0]) if bounds[0] == bounds[1] else f"[{bounds[0]}, {bounds[1]}]"


def _finding_in_full(finding: Data, world: int) -> Rows:
    yield "finding", f"{finding['verdict']} {bracketed_ids(finding)}: {headline(finding, world)}"
    yield "  found", finding["diagnosis"]
    oracle = finding["oracle"] or {}
    if finding["ids"] != [finding["id"]] and oracle.get("also_fits"):
        yield "  also fits", "; ".join(oracle["also_fits"])
    if value := oracle.get("first_outside"):
        place = f"{value['tensor']}/{value['array']}, index {value['index']}"
        yield "  first at", f"{place}, at watched step {value['watched_step']}"
        if value["inputs"]:
            yield "  inputs", ", ".join(f"{k} {_range(v)}" for k, v in value["inputs"].items())
        yield "  seen", str(value["seen"])
        yield "  allowed", _range(value["allowed"])
    if finding["times"] > 1:
        yield "  again", counted(finding["times"] - 1, "more time")


def _optimizer_in_full(entry: Data, world: int) -> Rows:
    yield "optimizer", optimizer_name(entry, world)
    if entry["rule"]:
        yield "  rule", entry["rule"]
        yield "  arithmetic", entry["arithmetic"]
    continuity = f"{counted(entry['steps'], 'step')} of {counted(entry['tensors'], 'tensor')}"
    if entry["instances"] > 1:
        continuity += f", in {entry['instances']} optimizers"
    if entry["resumes"]:
        continuity += f"; {counted(entry['resumes'], 'resume')}"
    if entry["skipped_steps"]:
        continuity += f"; {entry['skipped_steps']:,} skipped by GradScaler"
    yield "  continuity", continuity
    sizes = (
        f"{counted(entry['judged_tensors'], 'tensor')}, {counted(entry['sampled_steps'], 'step')}"
    )
    if entry["sampled_steps"]:
        sizes += f" up to watched step {entry['last_sampled_step']}"
    outcome = f"{entry['outside']:,} wrong, {entry['unjudged']:,} with no one right answer"
    yield "  checked", f"{counted(entry['checked'], 'update')} ({sizes}); {outcome}"
    if entry["lr_resolution"]:
        yield "  resolution", f"a relative error of {entry['lr_resolution']:g} in lr would show"
    if rivals := entry["not_ruled_out"]:
        more = len(rivals) - _MOST_RIVALS
        yield (
            "  not ruled out",
            ", ".join(rivals[:_MOST_RIVALS]) + f", and {more} more" * (more > 0),
        )


def further_rows(data: Data) -> Rows:
    """Those that follow the summary unasked."""
    yield from (("hazard", f"{one['name']}: {one['description']}") for one in data["hazards"])
    if data["basis"] != "nothing":
        yield "rests on", core.basis_in_words(data["basis"], data["unproved"])


def detail_rows(data: Data) -> Rows:
    for finding in data["findings"]:
        yield from _finding_in_full(finding, data["world_size"])
    yield from (("evidence", line) for line in data["evidence"])
    for entry in data["optimizers"]:
        yield from _optimizer_in_full(entry, data["world_size"])
    yield from (("doubt", one["why"]) for one in data["doubts"])
    yield from (("not checked", gap) for gap in data["not_checked"])
    yield from (("note", note) for note in data["notes"])
