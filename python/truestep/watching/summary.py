"""From the ledgers of all ranks to one verdict, as plain data."""

from dataclasses import replace
from typing import Any

from truestep.watching.account import Account
from truestep.watching.causes import Explanations, conclude
from truestep.watching.coverage import by_ranks, doubts_of, not_checked, unchecked_in_the_resume
from truestep.watching.findings import WRONG_STEP, Finding
from truestep.watching.ledger import Ledger
from truestep.watching.wording import Doubt, at_step, counted

Data = dict[str, Any]

_TOTALS = (
    *("rule", "arithmetic", "instances", "resumes", "steps", "skipped_steps", "idle_steps"),
    *("sampled_steps", "last_sampled_step", "checked", "outside", "unjudged", "lr_resolution"),
)
_UNKNOWN = "the step does not follow {}, and no cause explains every window that failed"
_NO_CHECK_LEFT = Doubt("no sample passes once the cause is allowed for", "Fix the optimizer.")
_TOO_MANY = Doubt("there were more failures than a report keeps", "Fix the first ones.")


def optimizer_name(entry: Data, world: int) -> str:
    return f"{entry['optimizer']}" + (f" on rank {entry['rank']}" if world > 1 else "")


def headline(finding: Data, world: int) -> str:
    where = f"{optimizer_name(finding, world)}, {at_step(finding['watched_step'])}"
    return f"{finding['kind']}: {where}"


def ordered_findings(ledgers: dict[int, Ledger]) -> list[tuple[int, Finding]]:
    """With their ranks. Failures come first, and the earliest first."""
    found = [(rank, one) for rank, ledger in ledgers.items() for one in ledger.findings]
    return sorted(found, key=lambda pair: (pair[1].verdict != "fail", pair[1].watched_step))


def _totals(label: str, rank: int, account: Account) -> Data:
    plain = {key: getattr(account, key) for key in _TOTALS}
    plain["not_ruled_out"] = sorted(account.rivals - account.rejected_rivals)
    plain["unresolved_tensors"] = sorted(account.unresolved - account.with_faults)
    tensors = {"tensors": len(account.sizes), "judged_tensors": len(account.judged)}
    return {"optimizer": label, "rank": rank} | plain | tensors


def _notes(ledger: Ledger) -> list[str]:
    return list(ledger.notes.values()) + [
        f"{label} steps another optimizer, which was watched in its place"
        for label, account in ledger.accounts.items()
        if account.is_wrapper
    ]


def _doubts(ledgers: dict[int, Ledger]) -> list[Doubt]:
    found = {rank: doubts_of(ledger) for rank, ledger in ledgers.items()}
    advice = {doubt.why: doubt.next for doubts in found.values() for doubt in doubts}
    reasons = by_ranks({rank: [one.why for one in doubts] for rank, doubts in found.items()})
    return list(map(Doubt, reasons, advice.values()))


def _explanations(ledgers: dict[int, Ledger]) -> dict[str, Explanations]:
    """Of each optimizer, over all ranks."""
    merged: dict[str, Explanations] = {}
    for ledger in ledgers.values():
        for label, account in ledger.stepping.items():
            merged.setdefault(label, Explanations()).merge(account.explanations)
    return merged


def _as_confirmed(finding: Finding, explanations: dict[str, Explanations]) -> Finding:
    """A finding has the causes of its first window, which later ones may not bear out."""
    if finding.id != WRONG_STEP or len(explanations[finding.optimizer].by_ids) <= 1:
        return finding
    assert finding.oracle is not None
    diagnosis = _UNKNOWN.format(finding.oracle["rule"].split()[0])
    return replace(finding, diagnosis=diagnosis, cause_ids=())


def _leaves_no_check(finding: Data, ledgers: dict[int, Ledger]) -> bool:
    if not finding["allowed"] or finding["id"] != WRONG_STEP:
        return False
    return not ledgers[finding["rank"]].accounts[finding["optimizer"]].causes_leave_a_check


def _basis(findings: list[Data], ledgers: dict[int, Ledger]) -> Data:
    """A failure rests on its first finding, and any other verdict on all windows."""
    if findings and findings[0]["verdict"] == "fail":
        oracle = findings[0]["oracle"] or {"basis": "observed", "unproved": []}
        return {key: oracle[key] for key in ("basis", "unproved")}
    accounts = [one for ledger in ledgers.values() for one in ledger.stepping.values()]
    if not any(one.checked for one in accounts):
        return {"basis": "nothing", "unproved": []}
    unproved = sorted({gap for one in accounts for gap in one.unproved})
    return {"basis": "tested" if unproved else "proved", "unproved": unproved}


def _verdict(data: Data) -> Data:
    if data["findings"]:
        first = data["findings"][0]
        reason = headline(first, data["world_size"])
        if first["verdict"] == "fail" and not data["causes"]:
            reason += f"; the cause{' of a wrong step' * (first['id'] != WRONG_STEP)} is unknown"
        found = {"verdict": first["verdict"], "reason": reason, "diagnosis": first["diagnosis"]}
        value = (first["oracle"] or {}).get("first_outside")
        return found | ({"first_outside": value} if value else {})
    if data["doubts"]:
        return {"verdict": "inconclusive", "reason": data["doubts"][0]["why"]}
    reason = "every sampled step follows its rule, and the state carries over between steps"
    if left_out := sum(len(one["unresolved_tensors"]) for one in data["optimizers"]):
        reason = f"{reason}; but the gradient did no visible work in {counted(left_out, 'tensor')}"
    if hazards := [one["name"] for one in data["hazards"]]:
        reason = f"with {counted(len(hazards), 'hazard')} ({', '.join(hazards)}): {reason}"
    return {"verdict": "pass", "reason": reason}


def summarize(
    ledgers: dict[int, Ledger], world: int, allow: frozenset[str], missing_ranks: Doubt | None
) -> Data:
    explanations = _explanations(ledgers)
    findings: list[Data] = [
        _as_confirmed(finding, explanations).data() | {"rank": rank}
        for rank, finding in ordered_findings(ledgers)
    ]
    for one in findings:
        one["allowed"] = allow.issuperset(one["ids"])
    is_complete = all(ledger.has_every_failure for ledger in ledgers.values())
    causes, evidence = conclude(findings, explanations, is_complete)
    doubts = [*filter(None, [missing_ranks]), *_doubts(ledgers), *[_TOO_MANY] * (not is_complete)]
    if any(_leaves_no_check(one, ledgers) for one in findings):
        doubts.append(_NO_CHECK_LEFT)
    hazards = {name: text for one in ledgers.values() for name, text in one.hazards.items()}
    optimizers = [
        _totals(label, rank, account)
        for rank, ledger in ledgers.items()
        for label, account in ledger.stepping.items()
    ]
    data = {
        "ok": not doubts and all(one["allowed"] for one in findings),
        "allowed": sorted({name for one in findings if one["allowed"] for name in one["ids"]}),
        **_basis(findings, ledgers),
        "causes": causes,
        "evidence": evidence,
        "rule": next((one["rule"] for one in optimizers if one["rule"]), None),
        **{key: sum(one[key] for one in optimizers) for key in ("checked", "outside", "unjudged")},
        "findings": findings,
        "doubts": [doubt._asdict() for doubt in doubts],
        "optimizers": optimizers,
        "ranks": sorted(ledgers),
        "world_size": world,
        "not_checked": not_checked(ledgers, world),
        "is_a_new_job": all(one.starts_afresh for one in ledgers.values()),
        "has_an_unknown_past": any(one.has_an_unknown_past for one in ledgers.values()),
        "has_an_unseen_scheduler": any(one.has_an_unseen_scheduler for one in ledgers.values()),
        "unchecked_in_the_resume": unchecked_in_the_resume(ledgers),
        "changed_at_the_resume": by_ranks(
            {rank: list(one.changed_at_the_resume.values()) for rank, one in ledgers.items()}
        ),
        "hazards": [{"name": name, "description": text} for name, text in hazards.items()],
        "notes": by_ranks({rank: _notes(ledger) for rank, ledger in ledgers.items()}),
    }
    return _verdict(data) | data
