"""Our kernels beside PyTorch, Optax and a loop that only moves their bytes."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import matplotlib.pyplot as plt
import turns
from matplotlib.ticker import NullLocator


@dataclass(frozen=True)
class Row:
    kernel: str
    size: str
    ns: dict[str, list[float]]
    """Each contender's time per element, by round."""

    @property
    def name(self) -> str:
        return f"{self.kernel}, {self.size}"

    def fastest(self, *prefixes: str) -> str:
        named = (who for who in self.ns if who.startswith(prefixes))
        return min(named, key=lambda who: median(self.ns[who]))

    def ratio(self, slower: str, faster: str = "truestep") -> float:
        return median(turns.ratios(self.ns[slower], self.ns[faster]))


@dataclass(frozen=True)
class Run:
    threads: int
    peers: str
    rows: list[Row]

    @property
    def title(self) -> str:
        return f"{self.threads} thread{'' if self.threads == 1 else 's'}"


def measured(threads: int, arguments: argparse.Namespace) -> Run:
    script = Path(__file__).with_name("measure.py")
    command = script, arguments.build, str(arguments.rounds), arguments.only
    result = turns.run_on(threads, command, JAX_PLATFORMS="cpu")
    return Run(result["threads"], result["peers"], [Row(**row) for row in result["rows"]])


def print_table(run: Run) -> None:
    print(f"\n{run.title}; {run.peers}\n")
    print("| Case | Ours, ns per element | PyTorch / ours | Optax / ours | Copy / ours |")
    print("|---|---|---|---|---|")
    for row in run.rows:
        pytorch = row.fastest("PyTorch")
        print(
            f"| {row.name} | {median(row.ns['truestep']):.3f} "
            f"| {row.ratio(pytorch):.2f} ({pytorch.split()[1]}) "
            f"| {row.ratio('Optax'):.2f} | {row.ratio('copy'):.2f} |"
        )
    for row in run.rows:
        if "check" in row.ns:
            print(
                f"\n`check` of {row.name} takes {median(row.ns['check']):.2f} ns per element: "
                f"{row.ratio('check', 'PyTorch fused'):.1f} times PyTorch's fused step, and "
                f"{row.ratio('check', 'copy'):.1f} times the copy loop."
            )


def draw_chart(runs: list[Run], path: Path) -> None:
    plt.rcParams |= {"svg.hashsalt": "truestep", "svg.fonttype": "none", "font.size": 10}
    height = 1.6 + 0.42 * len(runs[0].rows)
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
        for peer, colour, shift in ("PyTorch", "#0072b2", -0.2), ("Optax", "#e69f00", 0.2):
            ratios = [row.ratio(row.fastest(peer)) for row in run.rows]
            places = [place + shift for place in range(len(ratios))]
            widths = [ratio - 1 for ratio in ratios]
            bars = panel.barh(places, widths, 0.38, left=1, color=colour, label=f"than {peer}")
            panel.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=3, fontsize=8)
        panel.axvline(1, color="black", linewidth=1)
        panel.set_xscale("log")
        panel.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_yticks(range(len(run.rows)), [row.name for row in run.rows])
        panel.set(title=run.title, xlabel="times faster", ylim=(len(run.rows) - 0.4, -0.6))
        panel.spines[["top", "right"]].set_visible(False)
    low, high = panels[0][0].get_xlim()
    panels[0][0].set_xlim(min(low, 0.8), 1.4 * high)
    figure.suptitle(f"truestep's CPU step beside {runs[0].peers}")
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    arguments = turns.parse_arguments(parser, rounds=11, case="32K")
    if arguments.chart and not (
        arguments.chart.suffix == ".svg" and arguments.chart.parent.is_dir()
    ):
        parser.error("--chart must name an .svg file in a folder that exists")
    runs = []
    for threads in arguments.threads:
        runs.append(measured(threads, arguments))
        if not runs[-1].rows:
            parser.error(f"no case has {arguments.only!r} in its name")
        print_table(runs[-1])
    if arguments.chart:
        draw_chart(runs, arguments.chart)


if __name__ == "__main__":
    main()
