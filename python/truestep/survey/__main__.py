"""The survey's command line."""

import argparse
import importlib.metadata
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from threading import Event

from _truestep import core

from truestep.errors import InputError
from truestep.survey.cells import Cell, gpu_name, probe_cell
from truestep.survey.entries import ENTRIES, Entry
from truestep.survey.table import to_markdown

_LIBRARIES = list(dict.fromkeys(entry.library for entry in ENTRIES))
_DTYPES = ["float32", "bfloat16", "float16"]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m truestep.survey",
        description="Probes each installed library's optimizers, and prints a table in Markdown.",
    )
    add = parser.add_argument
    add("--library", action="append", choices=_LIBRARIES, help="only this; may be repeated")
    add("--dtype", action="append", choices=_DTYPES, help="only this; may be repeated")
    add("--optimizer", default="", metavar="TEXT", help="only those whose name has this text")
    add("--output", type=Path, metavar="FILE", help="writes the table there")
    add("--reports", type=Path, metavar="FOLDER", help="writes each probe's report there")
    add("--jobs", type=int, default=1, metavar="N", help="processes that probe at once")
    add("--gpu", action="store_true", help="on the first NVIDIA GPU, in place of the CPU")
    return parser.parse_args()


def _installed(wanted: list[str] | None) -> dict[str, str]:
    versions = {}
    for library in wanted or _LIBRARIES:
        try:
            versions[library] = importlib.metadata.version(library)
        except importlib.metadata.PackageNotFoundError:
            if wanted:
                raise InputError(f"{library} is not installed") from None
            print(f"{library} is not installed, and is left out", file=sys.stderr)
    return versions


def _new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _probe_share(
    work: list[tuple[Entry, str]], arguments: argparse.Namespace, stop: Event
) -> list[Cell]:
    """Some of one library's cells, in a process that is replaced if the library crashes it."""
    cells: list[Cell] = []
    reports = arguments.reports
    while len(cells) < len(work) and not stop.is_set():
        with _new_process() as process:
            for entry, dtype in work[len(cells) :]:
                try:
                    cell = process.submit(probe_cell, entry, dtype, arguments.gpu).result()
                except BrokenProcessPool:
                    cell = Cell("crashes", "the process ended during the probe", {})
                cells.append(cell)
                name = f"{entry.library} {entry.name} {dtype}"
                print(f"{name}: {cell.verdict}", file=sys.stderr, flush=True)
                if reports:
                    core.write_text(reports / f"{name.replace(' ', '-')}.txt", cell.text)
                if cell.verdict == "crashes" or stop.is_set():
                    break
    return cells


def _survey(arguments: argparse.Namespace) -> str:
    versions, dtypes = (
        _installed(arguments.library),
        list(dict.fromkeys(arguments.dtype or _DTYPES)),
    )
    entries = [x for x in ENTRIES if x.library in versions and arguments.optimizer in x.name]
    entries = [entry for entry in entries if entry.runs_on(arguments.gpu)]
    if not entries:
        raise InputError("no installed library has such an optimizer, so nothing was probed")
    if arguments.jobs < 1:
        raise InputError("--jobs must be at least 1")
    if arguments.output:
        core.require_writable(arguments.output)
    if arguments.reports:
        arguments.reports.mkdir(parents=True, exist_ok=True)
    gpu = None
    if arguments.gpu:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the processes share it
        with _new_process() as process:
            gpu = process.submit(gpu_name, entries[0].library).result()
    work = [[(x, d) for x in entries if x.library == name for d in dtypes] for name in _LIBRARIES]
    shares = [own[first :: arguments.jobs] for own in work for first in range(arguments.jobs)]
    stop = Event()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        try:
            parts = list(pool.map(lambda share: _probe_share(share, arguments, stop), shares))
        finally:
            stop.set()
    cells = {
        (entry.library, entry.name, dtype): cell
        for share, part in zip(shares, parts, strict=True)
        for (entry, dtype), cell in zip(share, part, strict=True)
    }
    rows = [(x, {dtype: cells[x.library, x.name, dtype] for dtype in dtypes}) for x in entries]
    return to_markdown(rows, versions, gpu)


def main() -> int:
    arguments = _arguments()
    try:
        table = _survey(arguments)
        if arguments.output:
            core.write_text(arguments.output, table)
        else:
            print(table, end="")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
