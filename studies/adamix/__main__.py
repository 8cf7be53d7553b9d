"""Compares Adamix with SGD, Adam and AdamW on real training. Run it again to go on after a stop."""

import argparse
import os
import re
import sys
from concurrent.futures import BrokenExecutor
from dataclasses import asdict, replace
from pathlib import Path

import torch
from truestep import InputError

from . import plots, report
from .costs import measure_costs
from .folder import Folder, written_whole
from .memory import is_out_of_memory
from .ranks import Ranks, joined
from .rows import ROWS
from .running import complete, follow
from .setups import SETUPS, Recipe
from .study import Study
from .training import Job

RECIPE_OPTIONS = "epochs", "tuning_epochs", "batch_size", "examples"


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def positive(text: str) -> int:
    if count(text) == 0:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def percent(text: str) -> float:
    if not 0 <= float(text) <= 100:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 100")
    return float(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="adamix", description=__doc__)
    add = parser.add_argument
    add("setup", choices=SETUPS)
    add("--data", type=Path, help="the data set's folder")
    add("--output", type=Path, help="for the runs, tables and plots; default adamix-SETUP")
    add("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    add("--trials", type=positive, default=6, help="learning rates for each row; default 6")
    add("--seeds", type=positive, default=3, help="runs at the best of them; default 3")
    add("--epochs", type=positive)
    add("--tuning-epochs", type=positive, help="by default, the set-up's share of the epochs")
    add("--batch-size", type=positive, help="over all ranks")
    add("--examples", type=positive, help="take at most so many from each split")
    add("--thresholds", nargs="+", type=percent, help="of validation accuracy, in percent")
    add("--device", choices=("cpu", "cuda"), help="by default, a GPU if there is one")
    add("--jobs", type=positive, default=1, help="runs at once on a CPU; they share its threads")
    add("--loaders", type=count, help="processes that decode images, for each run and rank")
    add("--rounds", type=positive, default=15, help="of timing a step; default 15")
    add("--costs-only", action="store_true", help="print memory and step time; needs no data")
    options = parser.parse_args()
    options.rows = [row for row in ROWS if row in options.rows]
    return options


def chosen_recipe(options: argparse.Namespace, ranks: Ranks) -> Recipe:
    usual = SETUPS[options.setup].recipe
    given = {key: value for key in RECIPE_OPTIONS if (value := getattr(options, key))}
    share = max(1, (options.epochs or usual.epochs) * usual.tuning_epochs // usual.epochs)
    recipe = replace(usual, **{"tuning_epochs": share} | given)
    if recipe.batch_size % ranks.count:
        raise InputError(f"{ranks.count} ranks cannot share a batch of {recipe.batch_size} equally")
    return recipe


def chosen_job(options: argparse.Namespace, recipe: Recipe, ranks: Ranks) -> Job:
    setup = SETUPS[options.setup]
    if not (data := options.data or setup.usual_folder):
        raise InputError(f"name the folder of {options.setup} with --data")
    trainers = options.jobs * int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    cores = len(os.sched_getaffinity(0)) // trainers
    usual_loaders = min(8, max(0, cores - 1)) if setup.decodes_images else 0
    loaders = usual_loaders if options.loaders is None else options.loaders
    folder = Folder(options.output or Path(f"adamix-{options.setup}"))
    job = Job(options.setup, recipe, data, folder, ranks, loaders)
    if (examples := len(job.splits.train)) < recipe.batch_size:
        raise InputError(f"{examples} training examples do not fill a batch of {recipe.batch_size}")
    if not len(job.splits.test):
        raise InputError(f"{data} has no test examples")
    return job


def write_report(options: argparse.Namespace, job: Job, study: Study) -> None:
    setup, folder = SETUPS[job.setup], job.folder
    costs = folder.costs()
    if not costs or list(costs.rows) != study.rows or len(costs.gradient_seconds) != options.rounds:
        classes = job.splits.classes
        costs = measure_costs(setup, job.recipe, classes, study.rows, options.rounds, job.ranks)
        folder.save_costs(costs)
    thresholds = options.thresholds or setup.thresholds
    plots.draw(study, thresholds, costs)
    text = report.whole(setup, job.recipe, study, thresholds, costs)
    with written_whole(folder.path / "report.md") as file:
        file.write(text.encode())
    print(text)
    print(f"The report and its plots are in {folder.path}", file=sys.stderr)


def run(options: argparse.Namespace, ranks: Ranks) -> None:
    if options.jobs > 1 and (ranks.count > 1 or ranks.device.type != "cpu"):
        raise InputError("--jobs is for one rank on a CPU")
    torch.set_num_threads(max(1, torch.get_num_threads() // options.jobs))
    setup, recipe = SETUPS[options.setup], chosen_recipe(options, ranks)
    if options.costs_only:
        if ranks.rank == 0:
            costs = measure_costs(setup, recipe, setup.classes, options.rows, options.rounds, ranks)
            print(report.costs_section(costs))
        return

    job = chosen_job(options, recipe, ranks)
    if ranks.rank > 0:
        follow(job)
        return
    study = Study(job.folder, options.rows, options.trials, options.seeds)
    data = {"sizes": [len(part) for part in job.splits[:3]], "classes": job.splits.classes}
    with job.folder.claimed({"setup": job.setup, **asdict(recipe), **data, "ranks": ranks.count}):
        complete(study, job, options.jobs)
        write_report(options, job, study)


def main() -> int:
    options = parse()
    try:
        with joined(options.device) as ranks:
            run(options, ranks)
    except (InputError, OSError, BrokenExecutor) as error:
        # An error from a loader's process has its traceback before its message.
        print(f"adamix: {str(error).splitlines()[-1]}", file=sys.stderr)
        return 2
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        size = re.search(r"[Tt]ried to allocate ([\d.]+ \w+)", str(error))
        lack = f"out of memory, asking for {size[1]}" if size else "out of memory"
        print(f"adamix: {lack}; try a smaller --batch-size, or fewer --jobs", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from the last whole epoch.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
