"""truestep.optim on a CPU, beside PyTorch, DeepSpeed, Optax and a loop that only moves bytes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt
import turns
from matplotlib.ticker import NullLocator

PEERS = {"PyTorch": "#0072b2", "DeepSpeed": "#009e73", "Optax": "#e69f00"}


@dataclass(frozen=True)
class Row:
    kernel: str
    size: str
    ns: dict[str, list[float]]
    """Each contender's time per element, by round."""

    @property
    def name(self) -> str:
        return f"{self.kernel}, {self.size}"

    def ratio(self, slower: str, faster: str = "truestep") -> float | None:
        """`slower` stands for the fastest of its paths. None if it did not run."""
        paths = [times for who, times in self.ns.items() if who.startswith(slower)]
        return turns.ratio(min(paths, key=median), self.ns[faster]) if paths else None


@dataclass(frozen=True)
class Run:
    threads: int
    peers: str
    rows: list[Row]

    @property
    def title(self) -> str:
        return f"{self.threads} thread{'' if self.threads == 1 else 's'}"


def measured(threads: int, arguments: argparse.Namespace) -> Run:
    """In a process with only so many cores, since XLA takes as many as it finds."""
    print(f"Threads: {threads}", file=sys.stderr)
    here = Path(__file__).parent
    cores = sorted(os.sched_getaffinity(0))[:threads]
    package = os.pathsep.join(str(root / "python") for root in (here.parent, arguments.build))
    variables = {"OMP_NUM_THREADS": str(threads), "JAX_PLATFORMS": "cpu", "PYTHONPATH": package}
    with tempfile.TemporaryDirectory() as folder:
        script = here / "measure.py", arguments.build, str(arguments.rounds), arguments.only, folder
        subprocess.run(
            [sys.executable, "-B", *script],
            env=os.environ | variables,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
            stdout=sys.stderr,
            check=True,
        )
        result = json.loads(Path(folder, "samples.json").read_text())
    return Run(result["threads"], result["peers"], [Row(**row) for row in result["rows"]])


def print_table(runs: list[Run]) -> None:
    """As docs/speed.md has it."""

    def cell(values: list[float | None]) -> str:
        return "; ".join(f"{value:.2f}" for value in values if value is not None)

    print(f"{'; '.join(run.title for run in runs)}. {runs[0].peers}\n")
    print(f"| Case | Ours, ns per element | {' | '.join(PEERS)} | Copy loop |\n{'|---' * 6}|")
    cases = list(zip(*(run.rows for run in runs), strict=True))
    for rows in cases:
        ratios = (cell([row.ratio(peer) for row in rows]) for peer in (*PEERS, "copy"))
        ours = cell([median(row.ns["truestep"]) for row in rows])
        print(f"| {rows[0].name} | {ours} | {' | '.join(ratios)} |")
    for rows in cases:
        for who in sorted({"check", "typed check"} & rows[0].ns.keys()):
            print(
                f"\nA {who} of {rows[0].name} takes {cell([median(x.ns[who]) for x in rows])} "
                f"ns per element: {cell([x.ratio(who, 'PyTorch fused') for x in rows])} times "
                "PyTorch's fused step."
            )


def draw_chart(runs: list[Run], path: Path) -> None:
    plt.rcParams |= {"svg.hashsalt": "truestep", "svg.fonttype": "none", "font.size": 10}
    height = 1.6 + 0.55 * len(runs[0].rows)
    figure, panels = plt.subplots(
        1,
        len(runs),
        sharex=True,
        sharey=True,
        squeeze=False,
        figsize=(11, height),
        layout="constrained",
    )
    for run, panel in zip(runs, panels[0], strict=True):
        for k, (peer, colour) in enumerate(PEERS.items()):
            ratios = {y: x for y, row in enumerate(run.rows) if (x := row.ratio(peer)) is not None}
            places = [y + 0.29 * (k - 1) for y in ratios]
            widths = [ratio - 1 for ratio in ratios.values()]
            bars = panel.barh(places, widths, 0.27, left=1, color=colour, label=f"than {peer}")
            panel.bar_label(bars, [f"{x:.2f}" for x in ratios.values()], padding=3, fontsize=8)
        panel.axvline(1, color="black", linewidth=1)
        panel.set_xscale("log")
        ticks = [0.5, 1, 2, 5, 10, 20]
        panel.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_yticks(range(len(run.rows)), [row.name for row in run.rows])
        panel.set(title=run.title, xlabel="times faster", ylim=(len(run.rows) - 0.4, -0.6))
        panel.spines[["top", "right"]].set_visible(False)
    low, high = panels[0][0].get_xlim()
    panels[0][0].set_xlim(min(0.75 * low, 0.8), 1.4 * high)
    figure.suptitle(f"truestep's CPU step beside {runs[0].peers}")
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    cores = len(os.sched_getaffinity(0))
    add = parser.add_argument
    add("--build", required=True, type=Path, help=argparse.SUPPRESS)
    add("--threads", type=int, nargs="+", default=[1, 2][:cores], metavar="N")
    add("--rounds", type=int, default=11, help="turns that each contender takes")
    add("--only", default="", help="the cases whose name has this, such as 32K")
    add("--chart", type=Path, metavar="FILE.svg")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not all(1 <= threads <= cores for threads in arguments.threads):
        parser.error(f"--rounds must be at least 1, and --threads from 1 to {cores}")
    if arguments.chart and not (
        arguments.chart.suffix == ".svg" and arguments.chart.parent.is_dir()
    ):
        parser.error("--chart must name an .svg file in a folder that exists")
    runs = []
    for threads in arguments.threads:
        runs.append(measured(threads, arguments))
        if not runs[-1].rows:
            parser.error(f"no case has {arguments.only!r} in its name")
    print_table(runs)
    if arguments.chart:
        draw_chart(runs, arguments.chart)


if __name__ == "__main__":
    main()
