"""A finished study, as pictures."""

import math
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from .folder import written_whole
from .report import measures
from .results import Costs
from .rows import ROWS
from .study import Study

INK, FAINT, ACCENT = "#1f5fa8", "#cccccc", "#c2410c"


def _line_for_each_row(rows: list[str], titles: Sequence[str]) -> tuple[Figure, Any]:
    figure = Figure((1.5 + 2.6 * len(titles), 1 + 0.3 * len(rows)), layout="constrained")
    panels = figure.subplots(1, len(titles), sharey=True)
    for panel, title in zip(panels, titles, strict=True):
        panel.set(xlabel=title, axisbelow=True)
        panel.grid(axis="y", color=FAINT, linewidth=0.5)
    panels[0].set_yticks(range(len(rows)), [ROWS[row].label for row in rows])
    panels[0].set_ylim(len(rows) - 0.5, -0.5)
    return figure, panels


def _costs(costs: Costs) -> Figure:
    columns = {
        "State, MB": [cost.state_bytes / 1e6 for cost in costs.rows.values()],
        "Peak memory, MB": [cost.peak_bytes / 1e6 for cost in costs.rows.values()],
        "The optimizer's step, ms": [1e3 * median(c.step_seconds) for c in costs.rows.values()],
    }
    figure, panels = _line_for_each_row(list(costs.rows), list(columns))
    for panel, values in zip(panels, columns.values(), strict=True):
        panel.barh(range(len(values)), values, height=0.6, color=INK)
    figure.suptitle(f"The gradient takes {1e3 * median(costs.gradient_seconds):,.1f} ms besides")
    return figure


def _seeds(study: Study, thresholds: Sequence[float]) -> Figure:
    accuracy, _, *times = measures([max(thresholds)])
    columns = accuracy, *times
    figure, panels = _line_for_each_row(study.rows, [column.title for column in columns])
    for panel, column in zip(panels, columns, strict=True):
        for place, row in enumerate(study.rows):
            finals = study.finals(row)
            sample = column.sample(finals)
            apart = [place + 0.4 * ((k + 0.5) / len(sample) - 0.5) for k in range(len(sample))]
            panel.plot(sample, apart, "o", color=INK, markersize=4)
            if len(sample) == len(finals):
                panel.plot(fmean(sample), place, "|", color=ACCENT, markersize=14)
            else:
                where = panel.get_yaxis_transform()
                panel.text(0.02, place, column.summary(finals), transform=where, va="center")
    figure.suptitle("A dot for each seed, and a bar at their mean")
    return figure


def _panel_for_each_row(study: Study, x: str) -> tuple[Figure, dict[str, Any]]:
    across = min(3, len(study.rows))
    down = math.ceil(len(study.rows) / across)
    figure = Figure((1 + 2.8 * across, 1 + 1.7 * down), layout="constrained")
    panels: dict[str, Any] = {}
    for place, row in enumerate(study.rows, start=1):
        first = panels.get(study.rows[0])
        panels[row] = figure.add_subplot(down, across, place, sharey=first, title=ROWS[row].label)
    figure.supxlabel(x)
    figure.supylabel("Validation accuracy, %")
    return figure, panels


def _curves(study: Study, thresholds: Sequence[float]) -> Figure:
    figure, panels = _panel_for_each_row(study, "Steps")
    curves = {row: [result.curve for result in study.finals(row)] for row in study.rows}
    for row, panel in panels.items():
        for other in curves:
            color, height = (INK, 3) if other == row else (FAINT, 1)
            for curve in curves[other]:
                steps, accuracies = [p.step for p in curve], [p.accuracy for p in curve]
                panel.plot(steps, accuracies, ".-", color=color, zorder=height, lw=0.8, ms=1.5)
        for threshold in thresholds:
            panel.axhline(threshold, color=ACCENT, linewidth=0.6, linestyle="--")
    starts = [curve[0].accuracy for row in curves for curve in curves[row] if curve]
    top = max([*thresholds, *(p.accuracy for row in curves for c in curves[row] for p in c)])
    if starts and median(starts) < top:  # one early stumble would flatten everything else
        panels[study.rows[0]].set_ylim(min(median(starts), *thresholds) - 1, top + 1)
    figure.suptitle("Each seed, with the other rows in grey")
    return figure


def _tuning(study: Study) -> Figure:
    figure, panels = _panel_for_each_row(study, "Learning rate")
    for row, panel in panels.items():
        trials = sorted(study.tuned(row).values(), key=lambda result: result.lr)
        panel.set_xscale("log")
        panel.set_xlim(trials[0].lr / 1.5, trials[-1].lr * 1.5)
        accuracies = [r.validation.accuracy if r.validation else math.nan for r in trials]
        panel.plot([result.lr for result in trials], accuracies, "o-", color=INK, markersize=4)
        diverged = [result.lr for result in trials if not result.validation]
        where = panel.get_xaxis_transform()
        panel.plot(diverged, [0.05] * len(diverged), "x", color=ACCENT, transform=where)
        panel.axvline(study.finals(row)[0].lr, color=ACCENT, linewidth=0.6)
        chosen, ends = study.finals(row)[0].lr, (trials[0].lr, trials[-1].lr)
        room = math.log(ends[1] / ends[0]) / 5  # for a label
        ticks = sorted({chosen, *(lr for lr in ends if abs(math.log(lr / chosen)) > room)})
        panel.set_xticks(ticks, [f"{lr:.2g}" for lr in ticks])
        panel.minorticks_off()
    figure.suptitle("A line marks the choice, and a cross a run that diverged")
    return figure


def draw(study: Study, thresholds: Sequence[float], costs: Costs) -> None:
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9}):
        figures = {
            "seeds": _seeds(study, thresholds),
            "curves": _curves(study, thresholds),
            "tuning": _tuning(study),
            "costs": _costs(costs),
        }
        for name, figure in figures.items():
            with written_whole(study.folder.path / f"{name}.svg") as file:
                figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
