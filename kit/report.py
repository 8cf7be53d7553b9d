"""The kit's verdict, and its page of Markdown."""

from collections.abc import Sequence

from kit.running import Result

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


def verdict_of(results: Sequence[Result], has_gpu: bool, expected: int) -> tuple[str, str]:
    """With its reason. Only a GPU on which every part ran can give a pass."""

    def named(*statuses: str) -> str:
        return ", ".join(one.part.name for one in results if one.status in statuses)

    if failed := named("fail"):
        return "fail", f"these parts failed: {failed}"
    if len(results) < expected:
        return "inconclusive", f"only {len(results)} of {expected} parts have run"
    if not has_gpu:
        return "inconclusive", "there is no GPU, so each part was emulated or skipped"
    if undecided := named("inconclusive", "skipped"):
        return "inconclusive", f"nothing failed, but these parts gave no answer: {undecided}"
    return "pass", "every part ran on the GPU, and none failed"


def to_markdown(results: Sequence[Result], has_gpu: bool, expected: int) -> str:
    verdict, reason = verdict_of(results, has_gpu, expected)
    lines = ["# truestep on " + ("a GPU" if has_gpu else "no GPU: a dry run"), ""]
    lines += [f"**{verdict}**: {reason}.", "", "| Part | | Status | Seconds |", "|---|---|---|---|"]
    lines += [f"| {x.part.name} | {x.part.title} | {x.status} | {x.seconds:.0f} |" for x in results]
    for result in results:
        lines += ["", f"## {result.part.title}", "", result.markdown]
    return "\n".join(lines) + "\n"
