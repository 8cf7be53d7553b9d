"""The report of a watch."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from _truestep import core

from truestep.checking import read_trace
from truestep.reports import Diagnosed
from truestep.watching.details import detail_rows, further_rows
from truestep.watching.findings import FailingRun
from truestep.watching.ledger import Ledger
from truestep.watching.rows import rows_of
from truestep.watching.summary import Data, ordered_findings, summarize
from truestep.watching.wording import Doubt


class WatchReport(Diagnosed):
    """What a watch found, and what it did not look at. It is true if it is `ok`.

    Attributes:
        verdict: "pass", "fail" or "inconclusive".
        data: All of it as JSON would hold it. docs/watch.md lists the keys.

    Example:
        >>> report = w.report()
        >>> report.save("watch.html")
        >>> report.assert_ok()
    """

    _why_no_run = (
        "only a failure with a wrong step has one. If a step is in doubt, see the line `next`"
    )

    def __init__(self, data: Data, failing_run: FailingRun | None = None) -> None:
        self._failing_run = failing_run
        summary = [{"label": label, "text": text} for label, text in rows_of(data)[:5]]
        super().__init__(data | {"summary": summary})

    def __reduce__(self) -> tuple[Any, ...]:
        return WatchReport, (self.data, self._failing_run)

    @property
    def has_a_new_failure(self) -> bool:
        """Whether some failure is not allowed."""
        return any(one["verdict"] == "fail" and not one["allowed"] for one in self.data["findings"])

    @cached_property
    def _judged_again(self) -> list[core.Report]:
        if self._failing_run is None:
            return []
        arrays, rule = read_trace(self._failing_run.arrays, None), self._failing_run.rule
        report = core.check(arrays, core.Rule(rule), None, False, True, [])
        report.plotted = (
            "the first sample that failed. It has pieces of tensors, each indexed from 0"
        )
        return [report]

    def _evidence(self) -> Sequence[core.Report]:
        return self._judged_again

    def _presentations(self, with_evidence: bool) -> list[core.Presentation]:
        rows, details = rows_of(self.data), list(detail_rows(self.data))
        source = next(iter(self._evidence()), None) if with_evidence else None
        rest = [*rows[5:], *further_rows(self.data)]
        return [core.presentation(self.data["verdict"], self.ok, rows[:5], rest, details, source)]

    def _junit(self) -> str:
        message = f"{self.verdict}: {self.diagnosis or self.data['reason']}"
        return core.junit_of_a_verdict("truestep watch", self.ok, message, self.details)


def report_of(
    ledgers: dict[int, Ledger],
    world: int,
    allow: frozenset[str],
    missing_ranks: Doubt | None = None,
) -> WatchReport:
    findings = [finding for _, finding in ordered_findings(ledgers)]
    findings.sort(key=lambda finding: allow.issuperset(finding.ids))
    run = next((finding.run for finding in findings if finding.run), None)
    return WatchReport(summarize(ledgers, world, allow, missing_ranks), run)
