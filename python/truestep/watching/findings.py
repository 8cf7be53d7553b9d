"""What a watch can find. Each finding has a stable id; docs/watch.md lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

NOT_LOADED = "state/not-loaded"
CHANGED = "state/changed"
CAST_ON_LOAD = "state/cast-on-load"
EARLY_STEP = "state/early-step"
OTHER_WEIGHTS = "state/other-weights"
EARLIER_FINDING = "state/earlier-finding"
UNEXPECTED_COUNT = "counter/unexpected"
SCHEDULE_NOT_LOADED = "setting/schedule-not-loaded"
WRONG_STEP = "step/wrong"
DOUBTFUL_STEP = "step/doubtful"
NAN = "step/nan"
CAPTURED = "watch/captured"
NOT_FOLLOWED = "watch/not-followed"
NO_STEP_LEFT = "watch/no-step-left"


class FindingType(NamedTuple):
    kind: str  # stable, as the id is
    headline: str
    next: str
    if_doubtful: str = ""  # the headline of an inconclusive one, where that differs

    def headline_if(self, verdict: str) -> str:
        return self.headline if verdict == "fail" else self.if_doubtful or self.headline


_COUNTER, _NOT_SKIPPED = "wrong step counter", "step not skipped"
_RESTORE_COUNTER = "Save and load the step counter with the rest of the optimizer's state_dict()."
TYPES = {
    NOT_LOADED: FindingType(
        "state not loaded",
        "the optimizer's state was lost",
        "Save the optimizer's state in each checkpoint, and load it with the weights.",
        "the optimizer's state may have been lost",
    ),
    CHANGED: FindingType(
        "state changed between steps",
        "the optimizer's state does not belong with the weights",
        "Load the weights and the optimizer's state from the same checkpoint, and edit neither.",
        "the optimizer's state may not belong with the weights",
    ),
    EARLY_STEP: FindingType(
        "step before training",
        "a step was counted before training began",
        "Clear optimizer.state after such a step, or load a checkpoint over it.",
        "a step may have been counted before training began",
    ),
    CAST_ON_LOAD: FindingType(
        "state cast",
        "the optimizer's state was rounded when it was loaded",
        "After load_state_dict(), put the checkpoint's own tensors back into optimizer.state.",
    ),
    OTHER_WEIGHTS: FindingType(
        "other weights",
        "the job may not have resumed from the checkpoint's weights",
        "Load the weights from the same checkpoint, and look at the keys that load_state_dict() "
        "says are missing.",
    ),
    EARLIER_FINDING: FindingType(
        "earlier finding",
        "the checkpoint was saved after a failure",
        "Resume from a checkpoint that was saved before that.",
        "the checkpoint was saved after a doubtful resume",
    ),
    "counter/reset": FindingType(_COUNTER, "the step counter went back to 0", _RESTORE_COUNTER),
    "counter/moved": FindingType(_COUNTER, "the step counter jumped", _RESTORE_COUNTER),
    UNEXPECTED_COUNT: FindingType(
        _COUNTER,
        "the optimizer and the job disagree on the step",
        "Check that the optimizer's state is from the same checkpoint as the weights.",
    ),
    "counter/miscounted": FindingType(
        _COUNTER,
        "the optimizer miscounts its steps",
        "Make step() add 1 to the counter of each tensor that has a gradient.",
        "the optimizer may miscount its steps",
    ),
    "gradient/overflow-ignored": FindingType(
        _NOT_SKIPPED,
        "a step was taken despite an overflow",
        "Make step() change nothing when found_inf is set.",
    ),
    "gradient/missing-ignored": FindingType(
        _NOT_SKIPPED,
        "a tensor was stepped without a gradient",
        "Make step() leave a tensor alone when its grad is None.",
    ),
    SCHEDULE_NOT_LOADED: FindingType(
        "schedule not loaded",
        "the learning-rate schedule did not resume where it stopped",
        "See that the scheduler's state is saved, and loaded along with the optimizer's.",
        "the learning-rate schedule may not have resumed where it stopped",
    ),
    WRONG_STEP: FindingType(
        "wrong step",
        "the optimizer does not compute the update that it claims",
        'Fix or replace the optimizer. report.save("run.safetensors") writes the smallest run that '
        "fails, for `truestep check` to replay.",
    ),
    DOUBTFUL_STEP: FindingType(
        "wrong step",
        "a step differs from the rule, but the rule may not describe this optimizer",
        "Give rule= to say exactly what it computes.",
    ),
    NAN: FindingType(
        "not a number",
        "training produced NaN",
        "Find the first loss or gradient that is not finite.",
    ),
    CAPTURED: FindingType(
        "captured",
        "the optimizer's steps run in a CUDA graph",
        "Watch a run without the graph.",
    ),
    NOT_FOLLOWED: FindingType(
        "not followed",
        "truestep could not follow this optimizer",
        "Check the optimizer outside the job, with truestep.probe.",
    ),
    NO_STEP_LEFT: FindingType(
        "no step left",
        "the job had already finished, so there was no step to watch",
        "The report of the run that finished it still holds.",
    ),
}


@dataclass(frozen=True)
class Mismatch:
    """A difference between what a step starts from, or leaves, and what it should."""

    severity: Literal["fail", "inconclusive", "note"]
    id: str  # of a note, its topic
    text: str
    tensors: list[str] = field(default_factory=list)  # none if it is of the whole optimizer
    rests_on_meaning: bool = False  # of the counter, which others may start elsewhere
    how_much: str = ""
    next: str = ""


@dataclass
class FailingRun:
    """The sample with a wrong step, as plain data that ranks can send."""

    arrays: Mapping[str, Any]
    rule: str


@dataclass
class Finding:
    """The first with its id in an optimizer, and how often that happened."""

    verdict: str  # "fail" or "inconclusive"
    id: str
    optimizer: str
    watched_step: int
    diagnosis: str
    oracle: dict[str, Any] | None = None
    tensors: list[str] = field(default_factory=list)
    how_much: str = ""
    next: str = ""  # if there is more to say than its type does
    resumed_at: int | None = None  # if it is about that resume
    times: int = 1
    cause_ids: tuple[str, ...] = ()  # the oracle's, of a wrong step
    run: FailingRun | None = None

    @property
    def topic(self) -> tuple[str, str, str]:
        return self.verdict, self.id, self.optimizer

    @property
    def ids(self) -> tuple[str, ...]:
        """What `allow` must list to let it through."""
        return self.cause_ids or (self.id,)

    def data(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key not in ("cause_ids", "run")}
        usual = TYPES[self.id]
        return own | {"kind": usual.kind, "ids": list(self.ids), "next": self.next or usual.next}
