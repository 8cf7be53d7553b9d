"""What a watch left unchecked, and whether that is too much for a pass."""

from truestep.watching.account import Account
from truestep.watching.findings import NO_STEP_LEFT
from truestep.watching.ledger import Ledger
from truestep.watching.wording import Doubt, counted, some

_LONGER = "Watch more steps, or lower every= to sample more of them."
_PROBE = "Check the optimizer outside the job, with truestep.probe."
_NO_RULE = Doubt(
    "its class does not say what it computes",
    "Give rule= to say what it computes; `truestep rules` lists the names.",
)
_NO_WORK = Doubt(
    "lr is 0 or the gradient's term too small to show in any sampled step, so a wrong one would "
    "fit too",
    _LONGER,
)
_ZERO_GRADIENT = Doubt(
    "the gradient was zero in every sample, so only the rest of the step was judged", _LONGER
)
_NO_STEP = Doubt(
    "no optimizer stepped the watched tensors",
    "If you trained while the watch was open, the optimizer holds other tensors than the model: "
    "after load_state_dict(assign=True), build it again; for copies such as master weights, give "
    "optimizer=.",
)
_FIND_GRADIENTS = "Check that the loss reaches the tensors that the optimizer holds."


def _why_unresolved(account: Account, name: str) -> Doubt:
    if not account.has_a_rule:
        return _NO_RULE
    if name in account.obstacles:
        return Doubt(account.obstacles[name], _PROBE)
    if name in account.with_zero_gradient:
        return _ZERO_GRADIENT
    return _NO_WORK if name in account.judged else Doubt("no sampled step reached it", _LONGER)


def _doubt_about(label: str, account: Account) -> Doubt | None:
    """The conditions of `check`'s pass, on the facts of all windows together. A tensor with a
    wrong step is left to its finding."""
    decided = account.resolved | account.with_faults
    if not account.stepped:
        return Doubt(f"{label}: every step was skipped, or had no gradient", _LONGER)
    if account.unjudged > account.checked and decided:
        total = account.unjudged + account.checked
        why = f"{label}: {account.unjudged:,} of {total:,} sampled updates cannot be judged"
        return Doubt(why, _PROBE)
    missing = account.unresolved - account.with_faults
    if decided:  # a tensor without a gradient is only listed, and so is one with zeros
        missing -= account.with_zero_gradient - account.obstacles.keys()
    if account.has_mostly_worked:  # and so is one that the rule itself would hardly move
        missing -= account.judged - account.obstacles.keys()
    if missing:
        names = sorted(missing, key=lambda name: (-account.sizes[name], name))
        doubt = _why_unresolved(account, names[0])
        alike = [name for name in names if _why_unresolved(account, name) == doubt]
        return doubt._replace(why=f"{label}, {some(alike)}: {doubt.why}")
    if others := ", ".join(sorted(account.standing_rivals)):
        return Doubt(
            f"{label}: the samples fit the rule, but they fit these too: {others}", _LONGER
        )
    if not decided:
        return Doubt(f"{label}: this rank has none of its elements", "Watch a larger model.")
    return None


def doubts_of(ledger: Ledger) -> list[Doubt]:
    """Why this rank cannot pass, apart from its findings."""
    doubts = [_doubt_about(*entry) for entry in ledger.stepping.items()]
    if not doubts:
        return [] if any(one.id == NO_STEP_LEFT for one in ledger.findings) else [_NO_STEP]
    if ledger.stranded:
        why = (
            f"the model has replaced {some(ledger.stranded)}, as load_state_dict(assign=True) "
            "does, and the optimizer still holds the old tensors"
        )
        doubts.insert(0, Doubt(why, "Build the optimizer again after loading."))
    if ledger.last_stalled_at == ledger.busy_steps:
        why = "training has stopped: no watched tensor had a gradient in the last steps"
        doubts.append(Doubt(why, _FIND_GRADIENTS))
    elif ledger.stalled_steps > ledger.busy_steps:
        doubts.append(Doubt("no watched tensor had a gradient in most steps", _FIND_GRADIENTS))
    return [doubt for doubt in doubts if doubt]


def _gaps_in(label: str, account: Account) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    unresolved = account.unresolved - account.with_faults
    for name in account.sizes:
        if name not in account.stepped:
            reason = "no gradient, so only seen to be left alone"
            by_reason.setdefault(reason if account.has_a_rule else _NO_RULE.why, []).append(name)
        elif name in unresolved:
            by_reason.setdefault(_why_unresolved(account, name).why, []).append(name)
        elif name in account.obstacles:
            by_reason.setdefault(f"at some steps, {account.obstacles[name]}", []).append(name)
    gaps = [f"{label}, {some(names)}: {reason}" for reason, names in by_reason.items()]
    if account.idle_steps:
        gaps.append(f"{label}: {counted(account.idle_steps, 'step')} with no gradient at all")
    if account.sampled_steps:
        unsampled = account.steps - account.skipped_steps - account.sampled_steps
        unsampled -= account.idle_steps
        steps = f"{counted(unsampled, 'step')} between the samples, and of " if unsampled else ""
        gaps.append(f"{label}: the arithmetic of {steps}elements outside the samples")
    return gaps


def by_ranks(texts: dict[int, list[str]]) -> list[str]:
    """Says each thing once, and names the ranks unless it holds for all."""
    holders: dict[str, list[str]] = {}
    for rank, said in texts.items():
        for text in said:
            holders.setdefault(text, []).append(str(rank))
    return [
        text if len(ranks) == len(texts) else f"rank {', '.join(ranks)}: {text}"
        for text, ranks in holders.items()
    ]


def unchecked_in_the_resume(ledgers: dict[int, Ledger]) -> list[str]:
    """What no rank compared with the checkpoint."""
    return sorted(set.intersection(*(one.unchecked_in_the_resume for one in ledgers.values())))


def not_checked(ledgers: dict[int, Ledger], world: int) -> list[str]:
    gaps = by_ranks(
        {
            rank: [gap for entry in ledger.stepping.items() for gap in _gaps_in(*entry)]
            + list(ledger.not_checked.values())
            for rank, ledger in ledgers.items()
        }
    )
    if parts := unchecked_in_the_resume(ledgers):
        gaps.append(
            f"some of what was resumed ({', '.join(parts)}). A checkpoint's truestep entry covers "
            "the optimizer's state, settings and weights, and under a callback the position of "
            "each scheduler"
        )
    held = {name for one in ledgers.values() for a in one.stepping.values() for name in a.sizes}
    if unheld := sorted(set().union(*(one.trainable for one in ledgers.values())) - held):
        gaps.append(f"{some(unheld)}: trainable, but in no watched optimizer that stepped")
    if len(ledgers) < world:
        gaps.append(f"the other ranks: this is rank {min(ledgers)} of {world}")
    elif world > 1:
        gaps.append("whether the ranks agree with each other")
    return gaps
