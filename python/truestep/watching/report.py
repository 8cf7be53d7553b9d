"""The report of a watch."""

import json
import tempfile
from pathlib import Path

from _truestep import core

from truestep.arguments import PathLike, path_from
from truestep.errors import InputError
from truestep.reports import Diagnosed
from truestep.watching import rendering
from truestep.watching.findings import FailingRun
from truestep.watching.ledger import Ledger
from truestep.watching.rows import rows_of
from truestep.watching.summary import Data, ordered_findings, summarize
from truestep.watching.wording import Doubt


class WatchReport(Diagnosed):
    """What a watch found, and what it did not look at. It prints as five rows, and is true if `ok`.

    Attributes:
        verdict: "pass", "fail" or "inconclusive".
        data: All of it as JSON would hold it. docs/watch.md lists the keys.

    Example:
        >>> report = w.report()
        >>> report.save("watch.html")
        >>> report.assert_ok()
    """

    def __init__(self, data: Data, failing_run: FailingRun | None = None) -> None:
        super().__init__(data["verdict"], rendering.as_text(rows_of(data)), data)
        self._failing_run = failing_run

    def __bool__(self) -> bool:
        return self.ok

    @property
    def ok(self) -> bool:
        """Whether it is a pass, or would be one without the findings that were allowed."""
        return bool(self.data["ok"])

    @property
    def diagnosis(self) -> str:
        """What the first finding found, or nothing."""
        return str(self.data.get("diagnosis", ""))

    @property
    def details(self) -> str:
        """The full text: every finding, each optimizer's totals, and all that was not checked."""
        return rendering.as_text(rows_of(self.data, details=True))

    def save(self, path: PathLike) -> None:
        """Writes the report, or the evidence of a wrong step, by the ending of `path`.

        Args:
            path: A .json, .html, .md or JUnit .xml file. After a wrong step, also .safetensors for
                the smallest run that fails, or .v for a Coq proof that it fails.

        Raises:
            InputError: The ending is another, or this report has no such evidence.
        """
        file = path_from(path)
        if file.suffix == ".json":
            core.write_text(file, json.dumps(self.data) + "\n")
        elif file.suffix in (".html", ".md"):
            render = rendering.as_html if file.suffix == ".html" else rendering.as_markdown
            summary = rows_of(self.data)
            details = [row for row in rows_of(self.data, details=True) if row not in summary]
            core.write_text(file, render(f"truestep watch: {self.verdict}", summary, details))
        elif file.suffix == ".xml":
            message = f"{self.verdict}: {self.diagnosis or self.data['reason']}"
            core.write_text(file, rendering.as_junit(self.ok, message, self.details))
        elif file.suffix in (".safetensors", ".v"):
            self._save_failing_run(file)
        else:
            raise InputError(f"{file} must end in .html, .md, .json, .xml, .v or .safetensors")

    def _save_failing_run(self, file: Path) -> None:
        run = self._failing_run
        if run is None or run.safetensors is None:
            raise InputError(f"only a wrong step can be saved as {file.suffix}, and none was found")
        if file.suffix == ".safetensors":
            with tempfile.TemporaryDirectory() as folder:
                copy = Path(folder, "run.safetensors")
                copy.write_bytes(run.safetensors)
                core.read_arrays(copy, None).write(file)  # which is atomic
        elif run.certificate is None:
            raise InputError(run.why_no_certificate)
        else:
            core.write_text(file, run.certificate)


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
