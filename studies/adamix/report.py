"""A finished study, as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from statistics import fmean, median, stdev
from typing import NamedTuple

from . import tuning
from .results import Costs, Point, Result
from .rows import ROWS
from .setups import Recipe, Setup
from .spread import difference
from .study import Study, scores

PAIRS = [
    *(("adamix-0.5", other) for other in ROWS if other != "adamix-0.5"),
    ("adamix-0.5-16", "sgd"),
    ("adamix-1", "adam"),
]


class Measure(NamedTuple):
    title: str
    decimals: int
    of: Callable[[Result], float | None]
    failure: str  # what None means

    def sample(self, results: list[Result]) -> list[float]:
        return [value for result in results if (value := self.of(result)) is not None]

    def summary(self, results: list[Result]) -> str:
        """No mean if a run failed: that of the others would flatter the row."""
        sample = self.sample(results)
        if len(sample) < len(results):
            return f"{len(results) - len(sample)} of {len(results)} {self.failure}"
        spread = f" ± {stdev(sample):,.{self.decimals}f}" if len(sample) > 1 else ""
        return f"{fmean(sample):,.{self.decimals}f}{spread}"

    def contrast(self, first: list[Result], second: list[Result]) -> str:
        samples = self.sample(first), self.sample(second)
        if sum(map(len, samples)) < len(first) + len(second):
            return "-"
        found = difference(*samples)
        margin = "?" if found.margin is None else f"{found.margin:,.{self.decimals}f}"
        text = f"{found.mean:+z,.{self.decimals}f} ± {margin}"
        return f"**{text}**" if found.exceeds_the_spread else text


def measures(thresholds: Sequence[float]) -> list[Measure]:
    def time_to(threshold: float, unit: str, read: Callable[[Point], float]) -> Measure:
        def of(result: Result) -> float | None:
            point = result.first_at(threshold)
            return read(point) if point else None

        return Measure(f"{unit} to {threshold:g}%", 0, of, "never")

    clocks = {"Steps": attrgetter("step"), "Seconds": attrgetter("seconds")}
    return [
        Measure("Test accuracy, %", 2, lambda r: r.test.accuracy if r.test else None, "diverged"),
        Measure("Test loss", 3, lambda r: r.test.loss if r.test else None, "diverged"),
        *(time_to(threshold, *clock) for threshold in thresholds for clock in clocks.items()),
    ]


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = "|---|" + "--:|" * (len(header) - 1)
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (header, *lines))
    return "\n".join([first, rule, *rest]) + "\n"


def results_section(study: Study, columns: list[Measure]) -> str:
    def line(row: str) -> list[str]:
        finals = study.finals(row)
        mark = "" if tuning.is_bracketed(scores(study.tuned(row))) else " (edge)"
        summaries = (column.summary(finals) for column in columns)
        return [ROWS[row].label, f"{finals[0].lr:.3g}{mark}", *summaries]

    machines = sorted({result.machine for row in study.rows for result in study.finals(row)})
    warning = " These differ, so the seconds cannot be compared." if len(machines) > 1 else ""
    return f"""\
## Results

The mean ± the standard deviation over the seeds. Thresholds are of validation accuracy.
At an "edge", the best lr was the lowest or highest tried, and the row needs more `--trials`.
On {"; and ".join(machines)}.{warning}

{table(["Optimizer", "lr", *(column.title for column in columns)], map(line, study.rows))}"""


def differences_section(study: Study, columns: list[Measure]) -> str:
    lines = [
        [
            f"{ROWS[first].label} minus {ROWS[second].label}",
            *(column.contrast(study.finals(first), study.finals(second)) for column in columns),
        ]
        for first, second in PAIRS
        if first in study.rows and second in study.rows
    ]
    if not lines:
        return ""
    return f"""\
## Differences

Seed by seed, with Student's 95% interval, in bold if it excludes 0. Chance alone may do that in one
cell of 20. The luck of the search for lr is not in the interval.
"?": the seeds show no spread to judge by. "-": a run diverged, or never reached the threshold.

{table(["Rows", *(column.title for column in columns)], lines)}"""


def costs_section(costs: Costs) -> str:
    gradient = median(costs.gradient_seconds)
    lines = [
        [
            ROWS[row].label,
            f"{cost.state_bytes:,}",
            f"{cost.peak_bytes / 1e6:,.2f}",
            f"{1e3 * median(cost.step_seconds):,.2f}",
            f"{1e3 * min(cost.step_seconds):,.2f} to {1e3 * max(cost.step_seconds):,.2f}",
            f"{median(cost.step_seconds) / (median(cost.step_seconds) + gradient):.2%}",
        ]
        for row, cost in costs.rows.items()
    ]
    header = "Optimizer", "State, bytes", "Peak, MB", "Step, ms", "Its range", "Share of training"
    return f"""\
## Costs

{costs.parameters:,} parameters and a batch of {costs.batch_size}, on {costs.machine}.
Times are medians of {len(costs.gradient_seconds)} rounds.
The gradient takes {1e3 * gradient:,.1f} ms.

{table(header, lines)}"""


def whole(
    setup: Setup, recipe: Recipe, study: Study, thresholds: Sequence[float], costs: Costs
) -> str:
    columns = measures(thresholds)
    subset = f", examples={recipe.examples}" if recipe.examples else ""
    sections = (
        f"# {setup.title}\n\nThe data are by {setup.authors}.\n",
        f"epochs={recipe.epochs}, tuning epochs={recipe.tuning_epochs}, "
        f"batch={recipe.batch_size}, trials={study.trials}, seeds={study.seeds}{subset}. "
        f"AdamW has a decoupled decay of {recipe.decoupled_decay:g}, and the other rows an L2 term "
        f"of {recipe.l2:g}; neither is tuned.\n",
        results_section(study, columns),
        differences_section(study, columns),
        costs_section(costs),
        "![Each seed's result](seeds.svg)\n![Validation accuracy in training](curves.svg)\n"
        "![The search for each learning rate](tuning.svg)\n![The costs](costs.svg)\n",
    )
    return "\n".join(filter(None, sections))
