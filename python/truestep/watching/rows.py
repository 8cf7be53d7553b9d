"""A watch's data as labelled rows. The first five are for someone who has read nothing."""

from truestep.watching.details import Rows, bracketed_ids
from truestep.watching.findings import DOUBTFUL_STEP, TYPES, WRONG_STEP
from truestep.watching.summary import Data, optimizer_name
from truestep.watching.wording import counted, some

_DETAILS = "report.details"


def rows_of(data: Data) -> list[tuple[str, str]]:
    """Each is a label and its text. After the five come changes, and the other findings."""
    findings = data["findings"]
    # What is new matters more than what is known.
    of_the_verdict = [one for one in findings if one["verdict"] == data["verdict"]]
    main = min(of_the_verdict, key=lambda one: one["allowed"], default=None)
    if data["verdict"] == "pass":
        rows = list(_pass(data))
    elif data["verdict"] == "fail" and main is not None:
        rows = list(_failure(data, main))
    else:
        rows = list(_inconclusive(data, main))
    rows += [("changed", f"since the checkpoint: {one}") for one in data["changed_at_the_resume"]]
    if data["allowed"]:
        rows.append(("allowed", f"{', '.join(data['allowed'])}; {_after_allowing(data)}"))
    others = [one for one in findings if main and one["ids"] != main["ids"]]
    also = {f"{_headline(one)} {bracketed_ids(one)}": None for one in others}
    return rows + [("also", text) for text in also]


def _headline(finding: Data) -> str:
    return TYPES[finding["id"]].headline_if(finding["verdict"])


def _total(data: Data, key: str) -> int:
    """Every rank takes the same steps."""
    entries = [one for one in data["optimizers"] if one["rank"] == data["optimizers"][0]["rank"]]
    return sum(one[key] for one in entries)


def _checked(data: Data) -> str:
    if not data["optimizers"]:
        return "nothing"
    names = ", ".join(dict.fromkeys(one["optimizer"] for one in data["optimizers"]))
    text = f"{names}: the state before each of {counted(_total(data, 'steps'), 'step')}"
    if resumes := _total(data, "resumes"):
        text += f", across {counted(resumes, 'resume')}"
    elif data["is_a_new_job"]:
        text += " of a new job"
    if data["checked"]:
        sampled = counted(_total(data, "sampled_steps"), "step")
        text += f"; {counted(data['checked'], 'update')} (one weight at one step) in {sampled}"
    return text + (f", on {counted(len(data['ranks']), 'rank')}" if data["world_size"] > 1 else "")


def _not_covered(data: Data) -> str:
    if not data["checked"]:
        return f"the arithmetic of every step; see {_DETAILS}"
    entries = data["optimizers"]
    left_out = sum(
        one["tensors"] - one["judged_tensors"]
        for one in entries
        if one["rank"] == entries[0]["rank"]
    )
    gaps = ["updates outside the samples", *[counted(left_out, "tensor")] * bool(left_out)]
    gaps += ["state loading"] * data["has_an_unknown_past"]
    if parts := data["unchecked_in_the_resume"]:
        gaps.append(f"some of what was resumed ({', '.join(parts)})")
    gaps += ["where the data resumed"] * bool(_total(data, "resumes"))
    return f"{', '.join(gaps)}; see {_DETAILS}"


def _pass(data: Data) -> Rows:
    yield "pass", data["reason"]
    yield "checked", _checked(data)
    resolutions = [one["lr_resolution"] for one in data["optimizers"]]
    if all(resolutions):
        yield "would show", f"an error of {100 * max(resolutions):g}% in lr, in the samples"
    else:
        yield "would show", "a step that does nothing, or ignores the gradient, in the samples"
    yield "not covered", _not_covered(data)
    if data["hazards"]:
        yield "next", "Read the hazards below: the rule itself may harm training."
    elif data["has_an_unknown_past"]:
        yield "next", "If this job resumed from a checkpoint, give resumed_at= to check that too."
    elif data["changed_at_the_resume"]:
        yield "next", "Nothing, if you meant what changed at the resume: see the next line."
    elif data["has_an_unseen_scheduler"]:
        yield (
            "next",
            "Give the watch scheduler= in each run, to check that the schedule resumes too.",
        )
    else:
        yield "next", "Nothing to do."


def _inconclusive(data: Data, finding: Data | None) -> Rows:
    if finding is None:
        yield "inconclusive", "nothing wrong was found, but too little was checked for a pass"
        why, advice = data["doubts"][0]["why"], data["doubts"][0]["next"]
    else:
        yield "inconclusive", _headline(finding)
        why, advice = f"{finding['diagnosis']} {bracketed_ids(finding)}", _next(data, finding)
    yield "checked", _checked(data)
    yield "why", why
    yield "not covered", _not_covered(data)
    yield "next", advice


def _failure(data: Data, finding: Data) -> Rows:
    yield "fail", _headline(finding)
    yield "cause", _cause(data, finding)
    yield "where", _where(data, finding)
    yield "how much", _how_much(data, finding)
    rules = [one["rule"] for one in data["causes"] if "rule" in one and one["id"] in finding["ids"]]
    yield (
        "next",
        _next(data, finding) + (f" If it is meant, give rule={rules[0]!r}." if rules else ""),
    )


def _cause(data: Data, finding: Data) -> str:
    if finding["id"] != WRONG_STEP:
        text = f"{finding['diagnosis']} {bracketed_ids(finding)}"
        return text if data["causes"] else f"unknown for a wrong step; apart from that, {text}"
    causes = {one["id"]: one["text"] for one in data["causes"] if one["id"] in finding["ids"]}
    stated = "; ".join(f"{text} [{name}]" for name, text in causes.items())
    return stated or f"unknown {bracketed_ids(finding)}"


def _where(data: Data, finding: Data) -> str:
    optimizer = optimizer_name(finding, data["world_size"])
    when = f"at watched step {finding['watched_step']:,}"
    if finding["resumed_at"] is not None:
        return f"{optimizer}, on resuming at step {finding['resumed_at']:,}"
    if value := (finding["oracle"] or {}).get("first_outside"):
        place = f"'{value['tensor']}', index {value['index']}"
        name = "the weight" if value["array"] == "param" else value["array"]
        low, high = (f"{float(bound):.9g}" for bound in value["allowed"])
        right = low if low == high else f"in [{low}, {high}]"
        return (
            f"{place}, at watched step {value['watched_step']:,} of {optimizer}: "
            f"{name} is {float(value['seen']):.9g}, and should be {right}"
        )
    tensors = f"{some(finding['tensors'])}, " if finding["tensors"] else ""
    return f"{tensors}{when} of {optimizer}"


def _how_much(data: Data, finding: Data) -> str:
    if finding["how_much"] and finding["oracle"] is None:
        return str(finding["how_much"])
    (entry,) = (
        one
        for one in data["optimizers"]
        if (one["optimizer"], one["rank"]) == (finding["optimizer"], finding["rank"])
    )
    if finding["oracle"] is None:
        tensors = len(finding["tensors"]) or entry["tensors"]
        steps = f"{finding['times']:,} of {counted(entry['steps'], 'watched step')}"
        return f"{tensors:,} of {entry['tensors']:,} tensors, at {steps}"
    text = f"{entry['outside']:,} of {counted(entry['checked'], 'sampled update')} are wrong"
    size = {row["label"]: row["text"] for row in finding["oracle"]["summary"]}.get("how much")
    return f"{text}; {size}" if size else text


def _next(data: Data, finding: Data) -> str:
    ids = list(dict.fromkeys(name for one in data["findings"] for name in one["ids"]))
    if all(one["allowed"] for one in data["findings"]) or {WRONG_STEP, DOUBTFUL_STEP} & set(ids):
        return str(finding["next"])
    return f"{finding['next']} To let this run through, give allow={ids}."


def _after_allowing(data: Data) -> str:
    if data["ok"]:
        return "the rest passes, so the report is ok"
    if all(one["allowed"] for one in data["findings"]):
        return f"the report is still not ok, since {data['doubts'][0]['why']}"
    return "other findings are not allowed"
