"""Running totals of what was checked in the optimizers of one class."""

from dataclasses import dataclass, field
from typing import Any

from truestep.watching.causes import Explanations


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
    causes_leave_a_check: bool = False  # some failing sample passes as its causes say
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
        parts = self.resolved | self.with_faults, self.unresolved - self.with_faults
        resolved, unresolved = (sum(self.sizes[name] for name in names) for names in parts)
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
        self.causes_leave_a_check |= report.get("causes_leave_a_check", False)
        if report["verdict"] == "fail" or report["outside"]:
            self.with_faults |= tensors
        elif not (report["rivals"] and report["unresolved_tensors"]) and not resolved:
            self.obstacles |= dict.fromkeys(tensors, report["reason"])
