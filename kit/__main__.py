"""Tests and times truestep on this machine's GPU, offline, and writes FOLDER/report.md."""

import argparse
import importlib.metadata
import importlib.util
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from kit import parts, report, running
from kit.running import Result

_SHARE_OF_THE_CHECKS = 0.65  # of the time; the measurements have the rest


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=Path("gpu-report"), metavar="FOLDER")
    add("--only", nargs="+", metavar="PART", help="runs only these parts")
    add("--minutes", type=float, default=7.5, help="what has not ended by then is stopped")
    arguments = parser.parse_args()
    names = [part.name for part in (*parts.checks(True, Path()), *parts.measurements(True))]
    if unknown := set(arguments.only or ()) - set(names):
        parser.error(f"there is no part {min(unknown)!r}; they are {', '.join(names)}")
    if importlib.util.find_spec("numpy") is None:
        parser.error("this Python has no NumPy, which truestep needs")
    if not 0 < arguments.minutes < 1e6:
        parser.error("--minutes must be a positive number")
    try:
        if arguments.folder.exists() and any(arguments.folder.iterdir()):
            parser.error(f"{arguments.folder} is not empty: name another folder, or remove it")
        (arguments.folder / "logs").mkdir(parents=True)
    except OSError as error:
        parser.error(str(error))
    return arguments


def _offer_spare_packages() -> None:
    """The kit brings pytest and Optax, for a machine that lacks them."""
    installed = {one.name.lower().replace("_", "-") for one in importlib.metadata.distributions()}
    spare = [str(x) for x in sorted(parts.ROOT.glob("spare/*")) if x.name not in installed]
    os.environ["PYTHONPATH"] = os.pathsep.join([os.environ.get("PYTHONPATH", ""), *spare])


def _has_gpu() -> bool:
    """One that does not answer, or is unusable, is there: its parts will say what is wrong."""
    if shutil.which("gpu_test") is None:
        return False
    try:
        ended = subprocess.run(["gpu_test", "graphs"], capture_output=True, timeout=30, check=False)
    except subprocess.TimeoutExpired:
        return True
    return ended.returncode != running.SKIPPED


def main() -> int:
    began, arguments = time.monotonic(), _arguments()
    folder, seconds = arguments.folder, 60 * arguments.minutes
    _offer_spare_packages()
    has_gpu = _has_gpu()
    checks, measurements = parts.checks(has_gpu, folder / "probes"), parts.measurements(has_gpu)
    order = [part.name for part in (*reversed(checks), *measurements)]
    if arguments.only:
        checks = [part for part in checks if part.name in arguments.only]
        measurements = [part for part in measurements if part.name in arguments.only]
    results: list[Result] = []

    def record(result: Result) -> None:
        print(f"{result.part.name}: {result.status} in {result.seconds:.0f} s", flush=True)
        results.append(result)
        results.sort(key=lambda one: order.index(one.part.name))
        draft = folder / "report.md.new"
        draft.write_text(report.to_markdown(results, has_gpu, len(order)), encoding="utf-8")
        draft.replace(folder / "report.md")

    pool = ThreadPoolExecutor(max(2, len(os.sched_getaffinity(0)) // 2))
    try:
        deadline = began + (_SHARE_OF_THE_CHECKS if measurements else 1) * seconds
        for part in parts.warm_ups(has_gpu and not arguments.only):
            pool.submit(running.run, part, folder / "logs", deadline)
        started = [pool.submit(running.run, part, folder / "logs", deadline) for part in checks]
        for future in as_completed(started):
            record(future.result())
        pool.shutdown()
        for part in measurements:
            record(running.run(part, folder / "logs", began + seconds))
    except KeyboardInterrupt:
        return 130
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        running.stop_all()
    verdict, reason = report.verdict_of(results, has_gpu, len(order))
    print(f"{verdict}: {reason}. The report is {folder / 'report.md'}")
    return report.EXIT_CODES[verdict]


if __name__ == "__main__":
    sys.exit(main())
