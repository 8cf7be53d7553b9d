"""From each part's exit code and output to its status, and its section of the report."""

import csv
import re

from kit.running import SKIPPED, Reading, Status, quoted

METRICS = {
    "launch__registers_per_thread": "Registers",
    "smsp__inst_executed.sum": "Instructions per element",
    "sm__warps_active.avg.pct_of_peak_sustained_active": "Occupancy, %",
    "smsp__issue_active.avg.pct_of_peak_sustained_active": "Issue slots, %",
    "dram__throughput.avg.pct_of_peak_sustained_elapsed": "Of the memory's peak, %",
}
_WARP = 32


def program(code: int, output: str) -> Reading:
    statuses: dict[int, Status] = {0: "pass", 3: "inconclusive", SKIPPED: "skipped"}
    return Reading(statuses.get(code, "fail"), quoted(output))


def facts(code: int, output: str) -> Reading:
    return Reading("measured" if code == 0 else "fail", quoted(output))


def sanitizer(code: int, output: str) -> Reading:
    """Where the tool cannot attach, it reports errors that are not the program's."""
    if "Device not supported" in output or "ERROR SUMMARY" not in output:
        return Reading("inconclusive", f"The tool could not watch this device.\n\n{quoted(output)}")
    return program(code, output)


def emulated_tests(code: int, output: str) -> Reading:
    return Reading("pass" if code == 0 else "fail", quoted(output, 1 if code == 0 else 60))


def tests(code: int, output: str) -> Reading:
    """On a GPU, a test that skips has shown nothing."""
    if code == 0 and "skipped" in output.splitlines()[-1]:
        return Reading("inconclusive", quoted(output))
    return emulated_tests(code, output)


def _table_in(output: str) -> str:
    return "\n".join(line for line in output.splitlines() if line.startswith("|"))


def timings(code: int, output: str) -> Reading:
    table = _table_in(output)
    has_rows = table.count("\n") > 1
    return Reading("measured" if code == 0 and has_rows else "fail", table)


def survey(code: int, output: str) -> Reading:
    """A library's confirmed fault is a result, and so is a path that it does not offer on a GPU."""
    if code != 0:
        return Reading("fail", quoted(output))
    body = re.sub(r"(?m)^## ", "### ", output[output.index("## ") :])
    body = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", body)  # its links are into the manual
    is_open = "Not confirmed" in body or "| crashes" in body or "| pass" not in body
    return Reading("inconclusive" if is_open else "measured", body.strip())


def profile(code: int, output: str) -> Reading:
    """ncu's CSV has a row for each launch, and gpu_bench names their cases in that order."""
    lines = output.splitlines()
    cases = [line.split(" ", 2)[1:] for line in lines if line.startswith("case ")]
    rows = [row for row in csv.DictReader(x for x in lines if x.startswith('"')) if row["ID"]]
    if code != 0 or not rows or len(rows) != len(cases):
        return Reading("inconclusive", f"ncu did not profile every case.\n\n{quoted(output, 8)}")
    table = [f"| Rule | Parameters | {' | '.join(METRICS.values())} |", "|---" * 7 + "|"]
    for (size, name), row in zip(cases, rows, strict=True):
        values = {metric: float(row[metric].replace(",", "")) for metric in METRICS}
        values["smsp__inst_executed.sum"] *= _WARP / int(size)
        table.append(f"| {name} | {' | '.join(f'{value:.0f}' for value in values.values())} |")
    return Reading("measured", "\n".join(table))
