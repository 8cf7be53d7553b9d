"""What one process has found so far, in bounded memory."""

import logging
from dataclasses import dataclass, field
from typing import Any

_MOST_REMARKS = 32
_MOST_FINDINGS = 32


@dataclass
class Finding:
    """The first of its kind in an optimizer, and how often that happened."""

    verdict: str  # "fail" or "inconclusive"
    kind: str
    optimizer: str
    watched_step: int
    diagnosis: str
    oracle: dict[str, Any] | None = None
    times: int = 1


@dataclass
class Account:
    """Totals for the optimizers of one class and dialect."""

    rule: str | None = None
    arithmetic: str | None = None
    instances: int = 0
    steps: int = 0
    skipped_steps: int = 0
    sampled_steps: int = 0
    checked: int = 0
    outside: int = 0
    unjudged: int = 0
    lr_resolution: float | None = None
    is_wrapper: bool = False
    sizes: dict[str, int] = field(default_factory=dict)  # of every tensor that it holds
    stepped: set[str] = field(default_factory=set)
    judged: set[str] = field(default_factory=set)
    confirmed: set[str] = field(default_factory=set)  # in a trace that passed
    obstacles: dict[str, str] = field(default_factory=dict)  # the latest, by tensor


@dataclass
class Ledger:
    accounts: dict[str, Account] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    hazards: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    not_checked: dict[str, str] = field(default_factory=dict)

    def add(self, finding: Finding) -> None:
        def key(one: Finding) -> tuple[str, str, str]:
            return one.verdict, one.kind, one.optimizer

        if same := next((one for one in self.findings if key(one) == key(finding)), None):
            same.times += 1
        elif sum(one.verdict == finding.verdict for one in self.findings) < _MOST_FINDINGS:
            self.findings.append(finding)
            # Logged, since a warning raises where warnings are errors.
            logging.getLogger("truestep").warning(
                "truestep.watch: %s: %s, watched step %d: %s",
                finding.verdict,
                finding.optimizer,
                finding.watched_step,
                finding.diagnosis,
            )

    def withdraw(self, finding: Finding) -> None:
        for one in self.findings:
            if (one.verdict, one.kind, one.optimizer) == (
                finding.verdict,
                finding.kind,
                finding.optimizer,
            ):
                one.times -= 1
        self.findings = [one for one in self.findings if one.times > 0]


def remark(remarks: dict[str, str], topic: str, text: str) -> None:
    """Keeps the first remark on each topic."""
    if len(remarks) < _MOST_REMARKS:
        remarks.setdefault(topic, text)
