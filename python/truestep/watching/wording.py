"""Phrases that the findings and the report share."""

from dataclasses import replace
from typing import NamedTuple

from truestep.watching.findings import Finding


class Doubt(NamedTuple):
    """Why there is no verdict, and what would give one."""

    why: str
    next: str

    def applied_to(self, finding: Finding) -> Finding:
        """The failure is left open."""
        return replace(
            finding,
            verdict="inconclusive",
            diagnosis=f"{finding.diagnosis}. But {self.why}",
            next=f"{finding.next} {self.next}".strip(),
        )


RULE_ASSUMED = Doubt(
    "the rule was assumed from a base class, and this class has a step of its own",
    "Give rule= to hold it to one.",
)
OTHER_MEANING = Doubt(
    "this class may mean something else by its state, such as moments corrected for bias, and "
    "nothing else was shown to be wrong",
    "Give state=True to require the rule's state, or state=False to judge the weights alone, from "
    "step 1.",
)


def opaque_state(parts: str) -> str:
    return f"the rule has no codec for these quantised or packed values: {parts}"


def at_step(watched_step: int) -> str:
    return f"at watched step {watched_step}" if watched_step else "before any watched step"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some(names: list[str]) -> str:
    more = len(names) - 1
    return f"'{names[0]}'" + (f" and {counted(more, 'more tensor')}" if more else "")
