"""What one process has found so far, in bounded memory."""

import logging
from dataclasses import dataclass, field
from typing import Any

from _truestep import core

from truestep.watching.causes import Explanations

WRONG_STEP = "wrong step"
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
    id: str | None = None  # of the cause, where the watch itself has found it
    times: int = 1

    @property
    def topic(self) -> tuple[str, str, str | None, str]:
        return self.verdict, self.kind, self.id, self.optimizer


@dataclass
class Account:
    """Totals for the optimizers of one class and dialect."""

    has_a_rule: bool
    rule: str | None = None
    arithmetic: str | None = None
    instances: int = 0
    resumes: int = 0
    steps: int = 0
    skipped_steps: int = 0
    idle_steps: int = 0  # in which none of its tensors had a gradient
    sampled_steps: int = 0
    last_sampled_step: int = 0
    windows: int = 0
    checked: int = 0
    outside: int = 0
    unjudged: int = 0
    lr_resolution: float | None = None
    is_wrapper: bool = False
    state_is_the_rules: bool | None = None  # in its meaning; None until a window shows
    unproved: set[str] = field(default_factory=set)  # parts of the envelope that it leaned on
    unspelled: set[str] = field(default_factory=set)  # arguments that the rule lacks
    guessed: set[str] = field(default_factory=set)  # settings that nothing gave
    last_stepped: set[str] = field(default_factory=set)
    sizes: dict[str, int] = field(default_factory=dict)  # of every tensor that it holds
    empty: set[str] = field(default_factory=set)  # of which this rank has no element
    stepped: set[str] = field(default_factory=set)
    with_zero_gradient: set[str] = field(default_factory=set)  # in all their samples, and sampled
    sampled: set[str] = field(default_factory=set)
    judged: set[str] = field(default_factory=set)
    resolved: set[str] = field(default_factory=set)  # where the gradient was seen to do its work
    with_faults: set[str] = field(default_factory=set)  # in a trace with elements outside
    obstacles: dict[str, str] = field(default_factory=dict)  # the latest, by tensor
    rivals: set[str] = field(default_factory=set)
    required_rivals: set[str] = field(default_factory=set)
    rejected_rivals: set[str] = field(default_factory=set)
    explanations: Explanations = field(default_factory=Explanations)

    @property
    def unresolved(self) -> set[str]:
        return self.stepped - self.empty - self.resolved

    @property
    def has_mostly_worked(self) -> bool:
        """Whether every sample was judged, and the resolved tensors hold most of the elements."""
        resolved, unresolved = (
            sum(self.sizes[name] for name in names) for names in (self.resolved, self.unresolved)
        )
        return not self.unjudged and resolved > unresolved

    @property
    def standing_rivals(self) -> set[str]:
        return self.required_rivals - self.rejected_rivals

    @property
    def is_decided(self) -> bool:
        return bool(self.with_faults) or not (self.unresolved or self.standing_rivals)

    def add(self, tensors: set[str], resolved: set[str], report: dict[str, Any]) -> None:
        """Adds the oracle's report on a trace of these tensors."""
        kinds = [*(self.arithmetic or "").split("; "), *report["arithmetic"].split("; ")]
        self.rule, self.arithmetic = report["rule"], "; ".join(filter(None, dict.fromkeys(kinds)))
        self.unproved.update(report["unproved"])
        self.checked += report["checked"]
        self.outside += report["outside"]
        self.unjudged += report["unjudged"]
        self.rivals |= {rival["name"] for rival in report["rivals"]}
        self.required_rivals |= {rival["name"] for rival in report["rivals"] if rival["required"]}
        self.rejected_rivals |= {rival["name"] for rival in report["rivals"] if rival["rejected"]}
        if resolution := report["lr_resolution"]:
            self.lr_resolution = min(resolution, self.lr_resolution or resolution)
        if report["checked"]:
            self.judged |= tensors
            self.explanations.judged += 1
        self.resolved |= resolved
        if report["verdict"] == "fail" or report["outside"]:
            self.with_faults |= tensors
        elif not (report["rivals"] and report["unresolved_tensors"]) and not resolved:
            self.obstacles |= dict.fromkeys(tensors, report["reason"])


@dataclass
class Ledger:
    rank: int = 0
    trainable: set[str] = field(default_factory=set)  # the model's, by name
    stranded: list[str] = field(default_factory=list)  # replaced in the model alone
    busy_steps: int = 0  # of any optimizer, with some gradient
    stalled_steps: int = 0  # with no gradient in any optimizer since the same one's last step
    last_stalled_at: int | None = None  # in busy steps
    accounts: dict[str, Account] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    has_every_failure: bool = True
    hazards: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    not_checked: dict[str, str] = field(default_factory=dict)

    def add(self, finding: Finding) -> None:
        if same := next((one for one in self.findings if one.topic == finding.topic), None):
            same.times += 1
        elif sum(one.verdict == finding.verdict for one in self.findings) < _MOST_FINDINGS:
            self.findings.append(finding)
            # Logged, since a warning raises where warnings are errors.
            logging.getLogger("truestep").warning(
                "truestep.watch: %s: %s, watched step %d: %s",
                finding.verdict,
                finding.optimizer,
                finding.watched_step,
                core.printable(finding.diagnosis),
            )
        elif finding.verdict == "fail":
            self.has_every_failure = False

    def withdraw(self, finding: Finding) -> None:
        for one in self.findings:
            if one.topic == finding.topic:
                one.times -= 1
        self.findings = [one for one in self.findings if one.times > 0]
        logging.getLogger("truestep").warning(
            "truestep.watch: withdrawn: %s: %s. The earlier optimizer has stepped again, so the "
            "new one runs beside it",
            finding.optimizer,
            finding.kind,
        )


def remark(remarks: dict[str, str], topic: str, text: str) -> None:
    """Keeps the first remark on each topic."""
    if len(remarks) < _MOST_REMARKS:
        remarks.setdefault(topic, text)
