"""The survey's command line."""

import argparse
import importlib.metadata
import os
import sys
from pathlib import Path

from _truestep import core

from truestep.errors import InputError
from truestep.survey import naming
from truestep.survey.cells import Cell, Task, gpu_name, probe_cell
from truestep.survey.classes import MODULES, Exported, exported_by
from truestep.survey.entries import DTYPES, ENTRIES, LIBRARIES
from truestep.survey.findings import shown_by_scripts
from truestep.survey.processes import new_process, run_apart
from truestep.survey.table import to_markdown


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m truestep.survey",
        description="Probes each installed library's optimizers, and prints a table in Markdown.",
    )
    add = parser.add_argument
    add("--library", action="append", choices=LIBRARIES, help="only this; may be repeated")
    add("--dtype", action="append", choices=DTYPES, help="only this; may be repeated")
    add("--optimizer", default="", metavar="TEXT", help="only those whose name has this text")
    add("--output", type=Path, metavar="FILE", help="writes the table there")
    add("--reports", type=Path, metavar="FOLDER", help="writes each probe's report there")
    add("--jobs", type=int, default=1, metavar="N", help="processes that probe at once")
    add("--gpu", action="store_true", help="on the first NVIDIA GPU, in place of the CPU")
    add("--scripts", type=Path, metavar="FOLDER", help="also runs the findings' scripts from there")
    add("--identify", action="store_true", help="names each optimizer, in place of probing it")
    return parser.parse_args()


def _installed(wanted: list[str] | None, known: list[str]) -> dict[str, str]:
    versions = {}
    for library in wanted or known:
        try:
            versions[library] = importlib.metadata.version(library)
        except importlib.metadata.PackageNotFoundError:
            if wanted:
                raise InputError(f"{library} is not installed") from None
            print(f"{library} is not installed, and is left out", file=sys.stderr)
    return versions


def _identify(arguments: argparse.Namespace) -> str:
    if arguments.gpu or arguments.dtype or arguments.reports or arguments.scripts:
        raise InputError("--identify takes no --gpu, --dtype, --reports or --scripts")
    if not MODULES.keys() >= set(arguments.library or ()):
        raise InputError(f"--identify lists the optimizers of {', '.join(MODULES)}")
    versions = _installed(arguments.library, list(MODULES))
    with new_process() as process:
        listed = list(process.map(exported_by, versions))
    tasks = [[one for one in own if arguments.optimizer in one.name] for own in listed]
    if not any(tasks):
        raise InputError("no installed library has such an optimizer, so nothing was identified")

    def tell(one: Exported, found: naming.Naming) -> None:
        print(f"{one.rule_name}: {found.outcome} in {found.seconds:.1f} s", file=sys.stderr)

    crashed = naming.Naming(naming.UNNAMED, "the process ended")
    rows = run_apart(naming.name_one, tasks, arguments.jobs, crashed, tell)
    return naming.to_markdown(rows, versions)


def _probe(arguments: argparse.Namespace) -> str:
    versions = _installed(arguments.library, LIBRARIES)
    entries = [x for x in ENTRIES if arguments.optimizer in x.name and x.runs_on(arguments.gpu)]
    dtypes = list(dict.fromkeys(arguments.dtype or DTYPES))
    tasks = [
        [
            Task(entry, dtype, arguments.gpu)
            for entry in entries
            for dtype in dtypes
            if entry.library == library and dtype in entry.dtypes
        ]
        for library in LIBRARIES
        if library in versions
    ]
    if not any(tasks):
        raise InputError("no installed library has such an optimizer, so nothing was probed")
    if arguments.reports:
        arguments.reports.mkdir(parents=True, exist_ok=True)
    gpu = None
    if arguments.gpu:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the processes share it
        with new_process() as process:
            gpu = process.submit(gpu_name, next(filter(None, tasks))[0].entry.library).result()
    shown = None
    if arguments.scripts:
        shown = shown_by_scripts(arguments.scripts, arguments.library, arguments.jobs)

    def tell(task: Task, cell: Cell) -> None:
        name = f"{task.entry.library} {task.entry.name} {task.dtype}"
        print(f"{name}: {cell.verdict}", file=sys.stderr, flush=True)
        if arguments.reports:
            core.write_text(arguments.reports / f"{name.replace(' ', '-')}.txt", cell.text)

    crashed = Cell("crashes", "the process ended during the probe", {})
    cells = run_apart(probe_cell, tasks, arguments.jobs, crashed, tell)
    return to_markdown(cells, versions, gpu, shown)


def _survey(arguments: argparse.Namespace) -> str:
    if arguments.jobs < 1:
        raise InputError("--jobs must be at least 1")
    if arguments.output:
        core.require_writable(arguments.output)
    return _identify(arguments) if arguments.identify else _probe(arguments)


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
