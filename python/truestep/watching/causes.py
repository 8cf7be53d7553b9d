"""The causes of a whole watch: stated only if together they explain everything that failed."""

from dataclasses import dataclass, replace
from typing import Any

from truestep.watching.findings import WRONG_STEP
from truestep.watching.wording import counted

Cause = dict[str, str]


@dataclass(frozen=True)
class Explanation:
    """What the oracle said of the failing windows in which it found the same causes, or none."""

    causes: list[Cause]
    evidence: list[str]
    watched_step: int  # of the first
    forms: list[str]  # of each cause's rule; empty where watch(rule=...) could not be given it
    windows: int = 1
    is_worded_alike: bool = True

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(cause["id"] for cause in self.causes)

    def joined(self, other: "Explanation") -> "Explanation":
        first = min(self, other, key=lambda one: one.watched_step)
        texts = [[cause["text"] for cause in one.causes] for one in (self, other)]
        return replace(
            first,
            forms=[a if a == b else "" for a, b in zip(self.forms, other.forms, strict=True)],
            windows=self.windows + other.windows,
            is_worded_alike=self.is_worded_alike and other.is_worded_alike and texts[0] == texts[1],
        )


class Explanations:
    """Of one optimizer's windows."""

    def __init__(self) -> None:
        self.by_ids: dict[tuple[str, ...], Explanation] = {}
        self.judged = 0  # windows, whether they failed or not

    def add(self, new: Explanation) -> None:
        same = self.by_ids.get(new.ids)
        self.by_ids[new.ids] = new if same is None else same.joined(new)

    def merge(self, other: "Explanations") -> None:
        self.judged += other.judged
        for explanation in other.by_ids.values():
            self.add(explanation)

    @property
    def failed(self) -> int:
        return sum(one.windows for one in self.by_ids.values())

    @property
    def is_known(self) -> bool:
        """Three steps can fit a wrong cause, so windows that disagree confirm none."""
        return len(self.by_ids) <= 1 and () not in self.by_ids

    def causes(self, may_give_a_rule: bool) -> list[Cause]:
        """A rule is given only if nothing would be outside under it, in the other windows too."""
        found = []
        for one in self.by_ids.values():
            where = "" if one.is_worded_alike else f"at watched step {one.watched_step}, "
            for cause, form in zip(one.causes, one.forms, strict=True):
                found.append({"id": cause["id"], "text": where + cause["text"]})
                if form and may_give_a_rule and self.failed == self.judged:
                    found[-1]["rule"] = cause["rule"]
        return found

    def evidence(self, are_causes_stated: bool) -> list[str]:
        ordered = sorted(self.by_ids.values(), key=lambda one: one.watched_step)
        if not ordered:
            return []
        first = f"watched step {ordered[0].watched_step}"
        lines = [f"{self.failed:,} of {counted(self.judged, 'window')} failed, first at {first}"]
        lines += [f"among the pieces of that window, {line}" for line in ordered[0].evidence]
        for one in ordered:
            if one.causes and not are_causes_stated:
                text = "; and ".join(cause["text"] for cause in one.causes)
                lines.append(f"this fits {one.windows:,} of the {self.failed:,}: {text}")
        return lines


def conclude(
    findings: list[dict[str, Any]], windows: dict[str, Explanations], is_complete: bool
) -> tuple[list[Cause], list[str]]:
    """The causes and the evidence, from the watch's own findings and each optimizer's windows."""
    is_known = is_complete and all(one.is_known for one in windows.values())
    own = [one for one in findings if one["verdict"] == "fail" and one["id"] != WRONG_STEP]
    causes = [{"id": one["id"], "text": one["diagnosis"]} for one in own]
    evidence = [] if is_known else [cause["text"] for cause in causes]
    for label, one in windows.items():
        causes += one.causes(may_give_a_rule=len(windows) == 1 and not own)
        evidence += [f"{label}: " * (len(windows) > 1) + line for line in one.evidence(is_known)]
    # Ranks find the same thing.
    distinct = {(cause["id"], cause["text"]): cause for cause in causes}
    return list(distinct.values()) if is_known else [], list(dict.fromkeys(evidence))
