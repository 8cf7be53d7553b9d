"""Runs one part of the kit in a process of its own, so that nothing it does can end the rest."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

Status = Literal["pass", "fail", "inconclusive", "measured", "skipped"]
REFUSED = 2  # the exit code of a script whose framework has no GPU, say
SKIPPED = 77  # the exit code of a program that found no device


class Reading(NamedTuple):
    status: Status
    markdown: str


@dataclass(frozen=True)
class Part:
    name: str
    title: str
    command: Sequence[str | Path]
    read: Callable[[int, str], Reading]
    """From the exit code and the standard output."""
    variables: Mapping[str, str] = field(default_factory=dict)
    why_not: str = ""
    """If there is a reason not to run it."""


class Result(NamedTuple):
    part: Part
    status: Status
    markdown: str
    seconds: float


def quoted(text: str, most_lines: int = 40) -> str:
    """The end of a program's output, as a block in which nothing is Markdown."""
    return "\n".join(f"    {line}".rstrip() for line in text.strip().splitlines()[-most_lines:])


def run(part: Part, logs: Path, deadline: float) -> Result:
    began = time.monotonic()
    status, markdown = _reading(part, logs / f"{part.name}.txt", deadline)
    return Result(part, status, markdown, time.monotonic() - began)


def _reading(part: Part, log: Path, deadline: float) -> Reading:
    if part.why_not:
        return Reading("skipped", part.why_not)
    if shutil.which(part.command[0]) is None:
        return Reading("skipped", f"There is no `{part.command[0]}` on the PATH.")
    errors = log.with_suffix(".errors.txt")
    try:
        code = _execute(part, log, errors, deadline)
        output = log.read_text(errors="replace")
        if code is None:
            reading = Reading("inconclusive", f"It ran out of time.\n\n{quoted(output)}")
        elif code < 0:
            reading = Reading("fail", f"It ended on signal {-code}.\n\n{quoted(output)}")
        elif code == REFUSED and part.command[0] == sys.executable:
            reading = Reading("inconclusive", f"It cannot run on this machine.\n\n{quoted(output)}")
        else:
            reading = part.read(code, output)
    except Exception as error:
        reading = Reading(
            "inconclusive", f"The kit could not run or read it:\n\n{quoted(repr(error))}"
        )
    complaints = errors.read_text(errors="replace") if errors.exists() else ""
    if reading.status in ("fail", "inconclusive") and complaints.strip():
        return Reading(
            reading.status, f"{reading.markdown}\n\nStandard error:\n\n{quoted(complaints, 80)}"
        )
    return reading


def _execute(part: Part, log: Path, errors: Path, deadline: float) -> int | None:
    """None if the deadline came first. Whatever the part has started ends with it."""
    with log.open("wb") as output, errors.open("wb") as error_output:
        process = subprocess.Popen(
            part.command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=error_output,
            env=os.environ | {"PYTHONUNBUFFERED": "1"} | dict(part.variables),
            process_group=0,
        )
    _living.add(process.pid)
    try:
        return process.wait(max(0, deadline - time.monotonic()))
    except subprocess.TimeoutExpired:
        return None
    finally:
        _stop(process.pid)
        process.wait()


_living: set[int] = set()


def _stop(group: int) -> None:
    _living.discard(group)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def stop_all() -> None:
    for group in list(_living):
        _stop(group)
