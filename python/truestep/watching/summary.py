"""From the ledgers of all ranks to one verdict, as plain data."""

from dataclasses import asdict
from typing import Any

from truestep.watching.causes import Explanations, conclude
from truestep.watching.ledger import WRONG_STEP, Account, Ledger
from truestep.watching.wording import counted, some

Data = dict[str, Any]

_TOTALS = (
    *("rule", "arithmetic", "instances", "resumes", "steps", "skipped_steps", "idle_steps"),
    *("sampled_steps", "last_sampled_step", "checked", "outside", "unjudged", "lr_resolution"),
)
_NO_RULE = "its class does not say what it computes; give rule= if truestep has that rule"
_NO_WORK = (
    "lr is 0 or the gradient's term too small to show in any sampled step, so a wrong one would "
    "fit too"
)
_ZERO_GRADIENT = "the gradient was zero in every sample, so only the rest of the step was judged"
_UNKNOWN = "the step does not follow {}, and no cause explains every window that failed"
_NO_STEP = (
    "no optimizer stepped the watched tensors. If it holds copies of them, such as master "
    "weights, give optimizer="
)


def optimizer_name(entry: Data, world: int) -> str:
    return f"{entry['optimizer']}" + (f" on rank {entry['rank']}" if world > 1 else "")


def headline(finding: Data, world: int) -> str:
    where = f"{optimizer_name(finding, world)}, at watched step {finding['watched_step']}"
    return f"{finding['kind']}: {where}"


def _why_unresolved(account: Account, name: str) -> str:
    if not account.has_a_rule:
        return _NO_RULE
    if name in account.obstacles:
        return account.obstacles[name]
    if name in account.with_zero_gradient:
        return _ZERO_GRADIENT
    return _NO_WORK if name in account.judged else "no sampled step reached it"


def _doubt(label: str, account: Account) -> str | None:
    """The conditions of `check`'s pass, on the facts of all windows together."""
    if not account.stepped:
        return f"{label}: every step was skipped, or had no gradient"
    if account.unjudged > account.checked and account.resolved:
        total = account.unjudged + account.checked
        return f"{label}: {account.unjudged:,} of {total:,} sampled element-steps cannot be judged"
    missing = account.unresolved
    if account.resolved:  # a tensor without a gradient is only listed, and so is one with zeros
        missing -= account.with_zero_gradient - account.obstacles.keys()
    if account.has_mostly_worked:  # and so is one that the rule itself would hardly move
        missing -= account.judged - account.obstacles.keys()
    if missing:
        names = sorted(missing, key=lambda name: (-account.sizes[name], name))
        why = _why_unresolved(account, names[0])
        alike = [name for name in names if _why_unresolved(account, name) == why]
        return f"{label}, {some(alike)}: {why}"
    if standing := sorted(account.standing_rivals):
        return f"{label}: the samples fit the rule, but they fit these too: {', '.join(standing)}"
    return None if account.resolved else f"{label}: this rank has none of its elements"


def _gaps(label: str, account: Account) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    unresolved = account.unresolved - account.with_faults
    for name in account.sizes:
        if name not in account.stepped:
            reason = "no gradient, so only seen to be left alone"
            by_reason.setdefault(reason if account.has_a_rule else _NO_RULE, []).append(name)
        elif name in unresolved:
            by_reason.setdefault(_why_unresolved(account, name), []).append(name)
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


def _totals(label: str, rank: int, account: Account) -> Data:
    plain = {key: getattr(account, key) for key in _TOTALS}
    plain["not_ruled_out"] = sorted(account.rivals - account.rejected_rivals)
    plain["unresolved_tensors"] = sorted(account.unresolved - account.with_faults)
    tensors = {"tensors": len(account.sizes), "judged_tensors": len(account.judged)}
    return {"optimizer": label, "rank": rank} | plain | tensors


def _by_ranks(texts: dict[int, list[str]]) -> list[str]:
    """Says each thing once, and names the ranks unless it holds for all."""
    holders: dict[str, list[str]] = {}
    for rank, said in texts.items():
        for text in said:
            holders.setdefault(text, []).append(str(rank))
    return [
        text if len(ranks) == len(texts) else f"rank {', '.join(ranks)}: {text}"
        for text, ranks in holders.items()
    ]


def _stepping(ledger: Ledger) -> dict[str, Account]:
    return {label: account for label, account in ledger.accounts.items() if account.steps}


def _not_checked(ledgers: dict[int, Ledger], world: int) -> list[str]:
    gaps = _by_ranks(
        {
            rank: [gap for entry in _stepping(ledger).items() for gap in _gaps(*entry)]
            + list(ledger.not_checked.values())
            for rank, ledger in ledgers.items()
        }
    )
    held = {name for one in ledgers.values() for a in _stepping(one).values() for name in a.sizes}
    if unheld := sorted(set().union(*(one.trainable for one in ledgers.values())) - held):
        gaps.append(f"{some(unheld)}: trainable, but in no watched optimizer that stepped")
    if len(ledgers) < world:
        gaps.append(f"the other ranks: this is rank {min(ledgers)} of {world}")
    elif world > 1:
        gaps.append("whether the ranks agree with each other")
    return gaps


def _notes(ledger: Ledger) -> list[str]:
    return list(ledger.notes.values()) + [
        f"{label} steps another optimizer, which was watched in its place"
        for label, account in ledger.accounts.items()
        if account.is_wrapper
    ]


def _doubts(ledger: Ledger) -> list[str]:
    doubts = [_doubt(*entry) for entry in _stepping(ledger).items()]
    if not doubts:
        return [_NO_STEP]
    if ledger.stranded:
        text = (
            f"the model has replaced {some(ledger.stranded)}, as load_state_dict(assign=True) "
            "does, and the optimizer still holds the old tensors. Build it again"
        )
        doubts.insert(0, text)
    if ledger.last_stalled_at == ledger.busy_steps:
        doubts.append("training has stopped: no watched tensor had a gradient in the last steps")
    elif ledger.stalled_steps > ledger.busy_steps:
        doubts.append("no watched tensor had a gradient in most steps")
    return [doubt for doubt in doubts if doubt]


def _explanations(ledgers: dict[int, Ledger]) -> dict[str, Explanations]:
    """Of each optimizer, over all ranks."""
    merged: dict[str, Explanations] = {}
    for ledger in ledgers.values():
        for label, account in _stepping(ledger).items():
            merged.setdefault(label, Explanations()).merge(account.explanations)
    return merged


def _withhold_unconfirmed(findings: list[Data], explanations: dict[str, Explanations]) -> None:
    """A finding has the diagnosis of its first window, which later ones may not bear out."""
    for one in findings:
        is_a_window = (one["verdict"], one["kind"]) == ("fail", WRONG_STEP)
        if is_a_window and len(explanations[one["optimizer"]].by_ids) > 1:
            one["diagnosis"] = _UNKNOWN.format(one["oracle"]["rule"].split()[0])


def _basis(findings: list[Data], ledgers: dict[int, Ledger]) -> Data:
    """A failure rests on its first finding, and any other verdict on all windows."""
    if findings and findings[0]["verdict"] == "fail":
        oracle = findings[0]["oracle"] or {"basis": "observed", "unproved": []}
        return {key: oracle[key] for key in ("basis", "unproved")}
    accounts = [one for ledger in ledgers.values() for one in _stepping(ledger).values()]
    if not any(one.checked for one in accounts):
        return {"basis": "nothing", "unproved": []}
    unproved = sorted({gap for one in accounts for gap in one.unproved})
    return {"basis": "tested" if unproved else "proved", "unproved": unproved}


def summarize(ledgers: dict[int, Ledger], world: int, why_not_all: str) -> Data:
    findings: list[Data] = [
        asdict(finding) | {"rank": rank}
        for rank, ledger in ledgers.items()
        for finding in ledger.findings
    ]
    findings.sort(key=lambda one: (one["verdict"] != "fail", one["watched_step"]))
    explanations = _explanations(ledgers)
    _withhold_unconfirmed(findings, explanations)
    is_complete = all(ledger.has_every_failure for ledger in ledgers.values())
    causes, evidence = conclude(findings, explanations, is_complete)
    hazards = {name: text for one in ledgers.values() for name, text in one.hazards.items()}
    optimizers = [
        _totals(label, rank, account)
        for rank, ledger in ledgers.items()
        for label, account in _stepping(ledger).items()
    ]
    doubts = [why_not_all] * bool(why_not_all)
    doubts += _by_ranks({rank: _doubts(ledger) for rank, ledger in ledgers.items()})
    reason = "every sampled step follows its rule, and the state carries over between steps"
    if left_out := sum(len(one["unresolved_tensors"]) for one in optimizers):
        reason = f"{reason}; but the gradient did no visible work in {counted(left_out, 'tensor')}"
    if hazards:
        reason = f"with {counted(len(hazards), 'hazard')} ({', '.join(hazards)}): {reason}"
    data: Data = {"verdict": "pass", "reason": reason}
    if findings:
        first = findings[0]
        data = {
            "verdict": first["verdict"],
            "reason": headline(first, world),
            "diagnosis": first["diagnosis"],
        }
        if first["verdict"] == "fail" and not causes:
            data["reason"] += f"; the cause{' of a wrong step' * bool(first['id'])} is unknown"
        if witness := (first["oracle"] or {}).get("first_outside"):
            data["first_outside"] = witness
    elif doubts:
        data = {"verdict": "inconclusive", "reason": doubts[0]}
    return data | {
        **_basis(findings, ledgers),
        "causes": causes,
        "evidence": evidence,
        "rule": next((one["rule"] for one in optimizers if one["rule"]), None),
        **{key: sum(one[key] for one in optimizers) for key in ("checked", "outside", "unjudged")},
        "findings": findings,
        "optimizers": optimizers,
        "ranks": sorted(ledgers),
        "world_size": world,
        "not_checked": _not_checked(ledgers, world),
        "hazards": [{"name": name, "description": text} for name, text in hazards.items()],
        "notes": _by_ranks({rank: _notes(ledger) for rank, ledger in ledgers.items()}),
    }
