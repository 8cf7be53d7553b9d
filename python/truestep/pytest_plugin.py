"""The fixture `assert_conforms`, and the flags that steer it. pytest loads this by itself."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import truestep


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("truestep")
    group.addoption("--truestep-seed", type=int, metavar="N", help="the seed of every probe")
    group.addoption("--truestep-device", metavar="DEVICE", help="where every probe's tensors are")
    group.addoption(
        "--truestep-reports",
        type=Path,
        metavar="FOLDER",
        help="writes each probe's HTML report there, and its smallest failing run",
    )


@pytest.fixture
def assert_conforms(request: pytest.FixtureRequest) -> Callable[..., truestep.Report]:
    """Takes the arguments of truestep.probe, and fails the test unless the report is `ok`."""
    config = request.config
    flags = {name: config.getoption(f"truestep_{name}") for name in ("seed", "device")}

    def probe(subject: Any, rule: str, **arguments: Any) -> truestep.Report:
        __tracebackhide__ = True
        arguments |= {name: value for name, value in flags.items() if value is not None}
        report = truestep.probe(subject, rule, **arguments)
        if folder := config.getoption("truestep_reports"):
            _save(report, config.invocation_params.dir / folder, request.node.nodeid, config)
        if not report:
            replay = f"replay with --truestep-seed {report.data['seed']}"
            pytest.fail(
                f"truestep's verdict is {report.verdict}\n{report}\n{replay}", pytrace=False
            )
        return report

    return probe


_STEMS = pytest.StashKey[list[str]]()


def _save(report: truestep.Report, folder: Path, test: str, config: pytest.Config) -> None:
    stems = config.stash.setdefault(_STEMS, [])
    stems.append(re.sub(r"[^\w-]+", ".", test, flags=re.ASCII).strip(".")[-200:])
    count = stems.count(stems[-1])
    stem = stems[-1] if count == 1 else f"{stems[-1]}+{count}"
    folder.mkdir(parents=True, exist_ok=True)
    report.save(folder / f"{stem}.html")
    if report.verdict == "fail" and "first_outside" in report.data:
        report.save(folder / f"{stem}.safetensors")
