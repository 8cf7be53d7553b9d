"""The small entry that a checkpoint holds, for the watch of the job that resumes from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from torch.optim import Optimizer

from truestep.arguments import whole_number
from truestep.errors import InputError
from truestep.watching import ranks
from truestep.watching.digests import StateDigest, digest_of, key_of
from truestep.watching.findings import EARLIER_FINDING, TYPES, Finding
from truestep.watching.ledger import Ledger
from truestep.watching.scope import Scope, with_those_inside

_MOST_PAST_FINDINGS = 8


class PastFinding(NamedTuple):
    """Training went on from it, so it holds for every later checkpoint too."""

    verdict: str
    ids: list[str]
    optimizer: str
    text: str

    @classmethod
    def of(cls, finding: Finding, run_began_at: int) -> "PastFinding":
        what = TYPES[finding.id].headline_if(finding.verdict)
        run = f"the run that resumed at step {run_began_at:,}" if run_began_at else "an earlier run"
        text = f"in {run}, {what} ({', '.join(finding.ids)})"
        return cls(finding.verdict, list(finding.ids), finding.optimizer, text)


def as_one_finding(past: list[PastFinding], resumed_at: int) -> Finding:
    first = past[0]  # a failure, if there is one
    return Finding(
        first.verdict,
        EARLIER_FINDING,
        first.optimizer,
        0,
        "; ".join(dict.fromkeys(one.text for one in past)),
        how_much="the checkpoint has the weights that training reached after that",
        resumed_at=resumed_at,
    )


@dataclass(frozen=True)
class Entry:
    step: int
    rank: int | None = None  # that saved it
    world_size: int | None = None
    optimizers: dict[str, StateDigest] = field(default_factory=dict)
    findings: list[PastFinding] = field(default_factory=list)
    schedules: list[dict[str, Any]] | None = None  # None if the watch was not shown them
    only_steps_move_weights: bool = False  # as far as the saving run saw

    @classmethod
    def describing(cls, scope: Scope, step: int, optimizers: Iterable[Optimizer]) -> "Entry":
        every = dict.fromkeys(one for given in optimizers for one in with_those_inside(given))
        named = [(one, names) for one in every if (names := scope.names(one))]
        keys = [key_of(*pair) for pair in named]
        pairs = zip(keys, named, strict=True)
        digests = {key: digest_of(*pair) for key, pair in pairs if keys.count(key) == 1}
        return cls(step, ranks.own(), ranks.count(), digests)

    @classmethod
    def of(cls, given: object) -> "Entry":
        """From a step, or from what `data` returned."""
        if not isinstance(given, Mapping):
            return cls(whole_number("resumed_at", given, 0))
        try:
            return cls(
                whole_number("the step in resumed_at", given["step"], 0),
                given["rank"],
                given["world_size"],
                {key: StateDigest(**one) for key, one in given["optimizers"].items()},
                [PastFinding(**one) for one in given["findings"]],
                given["schedules"],
                given["only_steps_move_weights"],
            )
        except (KeyError, TypeError, AttributeError) as error:
            text = "resumed_at must be a step, or the dict that resume_info() returned"
            raise InputError(text) from error

    def data(self) -> dict[str, Any]:
        return vars(self) | {
            "optimizers": {key: one._asdict() for key, one in self.optimizers.items()},
            "findings": [one._asdict() for one in self.findings],
        }

    @property
    def was_saved_here(self) -> bool:
        """Other ranks may hold other shards, so they compare only the counter."""
        return (self.rank, self.world_size) == (ranks.own(), ranks.count())

    def findings_outside(self, allow: frozenset[str]) -> list[PastFinding]:
        return [one for one in self.findings if not allow.issuperset(one.ids)]

    def digest_for(self, key: str, found: StateDigest) -> StateDigest | None:
        """An optimizer whose tensors come in another order has another key."""
        alike = [
            one
            for other, one in self.optimizers.items()
            if (other.split()[0], one.names) == (key.split()[0], found.names)
        ]
        return self.optimizers.get(key, alike[0] if len(alike) == 1 else None)


@dataclass(frozen=True)
class Handover:
    """What a run passes on to its checkpoints, so that saving one hides nothing."""

    findings: list[PastFinding] = field(default_factory=list)
    unjudged: Entry | None = None  # that it resumed from, until a step has changed the state
    has_skipped_steps: bool = False
    only_steps_move_weights: bool = False

    def applied_to(self, now: Entry) -> Entry:
        loaded = self.unjudged
        now = replace(now, only_steps_move_weights=self.only_steps_move_weights)
        if loaded is not None and self.has_skipped_steps:
            now = replace(loaded, step=now.step, schedules=now.schedules)
        elif loaded is not None and loaded.step == now.step:
            now = loaded
        return replace(now, findings=self.findings)


def handover_of(ledger: Ledger, resumed_from: Entry | None, weights_moved: bool) -> Handover:
    """A finding that is allowed goes no further. Nor does a doubt that a later run meets itself."""
    began_at = 0 if resumed_from is None else resumed_from.step
    findings = [
        PastFinding.of(one, began_at)
        for one in ledger.findings
        if (one.verdict == "fail" or one.resumed_at is not None)
        and one.id != EARLIER_FINDING
        and not ledger.allow.issuperset(one.ids)
    ]
    if resumed_from is not None and EARLIER_FINDING not in ledger.allow:
        findings = resumed_from.findings_outside(ledger.allow) + findings
    unjudged = None if ledger.busy_steps else resumed_from
    findings.sort(key=lambda one: one.verdict != "fail")
    saw_no_move = ledger.busy_steps > 1 and not weights_moved
    return Handover(findings[:_MOST_PAST_FINDINGS], unjudged, bool(ledger.stepping), saw_no_move)
