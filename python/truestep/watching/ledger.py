"""What one process has found so far, in bounded memory."""

import logging
from dataclasses import dataclass, field

from _truestep import core

from truestep.watching.account import Account
from truestep.watching.findings import TYPES, Finding
from truestep.watching.wording import at_step

_MOST_REMARKS = 32
_MOST_FINDINGS = 32


@dataclass
class Ledger:
    allow: frozenset[str] = frozenset()
    rank: int = 0
    starts_afresh: bool = False  # the job says so
    has_an_unknown_past: bool = False
    has_an_unseen_scheduler: bool = False  # in a plain loop that resumed
    unchecked_in_the_resume: set[str] = field(default_factory=set)  # "weights", "schedule"
    changed_at_the_resume: dict[str, str] = field(default_factory=dict)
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
    logged: set[tuple[object, ...]] = field(default_factory=set)  # each topic, with each cause

    @property
    def stepping(self) -> dict[str, Account]:
        return {label: account for label, account in self.accounts.items() if account.steps}

    def has(self, finding: Finding) -> bool:
        return any(one.topic == finding.topic for one in self.findings)

    def add(self, finding: Finding) -> None:
        if same := next((one for one in self.findings if one.topic == finding.topic), None):
            same.times += 1
        elif sum(one.verdict == finding.verdict for one in self.findings) < _MOST_FINDINGS:
            self.findings.append(finding)
        elif finding.verdict == "fail":
            self.has_every_failure = False
        if (key := (finding.topic, finding.ids)) not in self.logged:
            self.logged.add(key)
            self._log(finding)

    def _log(self, finding: Finding) -> None:
        """Logged, since `warnings.warn` raises where warnings are errors."""
        logging.getLogger("truestep").log(
            logging.INFO if self.allow.issuperset(finding.ids) else logging.WARNING,
            "truestep.watch: %s: %s, %s: %s [%s]. %s",
            finding.verdict,
            finding.optimizer,
            at_step(finding.watched_step),
            core.printable(finding.diagnosis),
            ", ".join(finding.ids),
            finding.data()["next"],
        )

    def withdraw(self, finding: Finding) -> None:
        for one in self.findings:
            if one.topic == finding.topic:
                one.times -= 1
        self.findings = [one for one in self.findings if one.times > 0]
        self.logged.discard((finding.topic, finding.ids))
        logging.getLogger("truestep").warning(
            "truestep.watch: withdrawn: %s: %s. The earlier optimizer has stepped again, so the "
            "new one runs beside it",
            finding.optimizer,
            TYPES[finding.id].kind,
        )


def keep_first(remarks: dict[str, str], topic: str, text: str) -> None:
    """Keeps the first remark on each topic."""
    if len(remarks) < _MOST_REMARKS:
        remarks.setdefault(topic, text)
