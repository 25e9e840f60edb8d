"""The leading variables against the outcome, a panel each."""

import json
import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rfselect.arrays import Arrays, Flags, Floats, Ints
from rfselect.report.content import Plot
from rfselect.report.plots import canvas, heat_map
from rfselect.report.plots.canvas import BLUE, FAINT, INK, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted, widest
from rfselect.report.text.facts import outcome_column, samples_used
from rfselect.result import Result
from rfselect.spec import Analysis

MOST_PANELS, MOST_CLASSES, MOST_LEVELS = 6, 20, 6
_ACROSS, _FEW_VALUES = 3, 4
_SHAPES = "o^sDvP"
# For numbers, and for categories.
_PANEL_CAPTIONS = {
    "classification": (
        "A dot is a sample, and a line the median.",
        "Bars give the share of each level in a class.",
    ),
    "regression": (
        "A dot is a sample, with its outcome upwards.",
        "A line is the median outcome of a level.",
    ),
    "survival": (
        "Kaplan-Meier curves compare the samples below and above a variable's median.",
        "A category has a Kaplan-Meier curve for each level.",
    ),
}


class PlottedVariable(NamedTuple):
    name: str
    values: Floats
    levels: list[str]
    """What the values index. Empty for numbers."""
    strata: Ints | None = None

    def dots(self, axes: Axes, x: Floats, y: Floats, samples: Flags, shade: str) -> None:
        """`x` and `y` are those of `samples`."""
        strata = np.zeros(len(x), np.int64) if self.strata is None else self.strata[samples]
        for stratum in np.unique(strata).tolist():
            axes.plot(x[strata == stratum], y[strata == stratum], _SHAPES[stratum], color=shade, alpha=0.65)

    def groups(self) -> list[tuple[str, Flags]]:
        """The samples of each level, with the rarest levels together."""
        known = ~np.isnan(self.values)
        codes, sizes = np.unique(self.values[known].astype(np.int64), return_counts=True)
        kept = codes if len(codes) <= MOST_LEVELS else np.sort(codes[np.argsort(-sizes)[: MOST_LEVELS - 1]])
        groups = [(self.levels[code], self.values == code) for code in kept]
        if len(kept) < len(codes):
            groups.append(("(others)", known & ~np.isin(self.values, kept)))
        return groups


def panel_variables(result: Result) -> list[PlottedVariable]:
    rows = result.figures["shown_rows"][: min(len(result.selected) or MOST_PANELS, MOST_PANELS)]
    return _plotted(result.figures, result.table["name"][rows].tolist())


def _plotted(figures: Arrays, names: list[str]) -> list[PlottedVariable]:
    """Numbers with very few values, such as genotypes, are drawn as categories."""
    variables, labels = [], json.loads(figures["shown_levels"].item())
    for name, values, levels in zip(names, figures["shown_values"], labels, strict=False):
        distinct = np.unique(values[~np.isnan(values)])
        if not levels and len(distinct) <= min(_FEW_VALUES, len(values) // 3):
            levels = [f"{value:.10g}" for value in distinct]
            values = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
        variables.append(PlottedVariable(name, values, levels, _strata(figures)))
    return variables


def _strata(figures: Arrays) -> Ints | None:
    """Those of the samples shown, unless they are too many to tell apart."""
    strata = figures.get("shown_strata")
    return strata if strata is not None and strata.max() < len(_SHAPES) else None


def sample_plots(result: Result, spec: Analysis, caution: str) -> dict[str, Plot]:
    task, shown = str(spec.task), len(result.figures["shown_outcome"])
    used = samples_used(result)
    subset = f" It shows {shown:,} of the {used:,} samples." if shown < used else ""
    categories = {bool(variable.levels) for variable in panel_variables(result)}
    legend = " ".join(_PANEL_CAPTIONS[task][is_category] for is_category in sorted(categories))
    if result.figures.get("shown_adjusted"):
        legend += " Values are adjusted as in the analysis."
    if _strata(result.figures) is not None and task != "survival":
        legend += " Each stratum has its own shape of dot."
    if len(result.figures["classes"]) > MOST_CLASSES:
        legend += " Only the largest classes have a row."
    plots = {
        "top_variables": Plot(
            f"The leading variables {'by class' if task == 'classification' else 'against the outcome'}",
            f"{legend} {caution}{subset}",
            partial(top_variables, result, spec),
        )
    }
    count = len(heat_map.mapped_variables(result))
    if count > 1:
        which = f"{count:,} of the {len(result.selected):,}" if count < len(result.selected) else "the"
        order = "by class" if task == "classification" else "in the order of the outcome"
        plots["heat_map"] = Plot(
            "The selected variables in each sample",
            f"Rows are {which} selected variables, clustered by average linkage, and columns are the "
            f"samples, {order}. Missing values are grey.{subset}",
            partial(heat_map.heat_map, result, outcome_column(spec)),
        )
    return plots


def top_variables(result: Result, spec: Analysis) -> Chart:
    return _panels(result.figures, panel_variables(result), spec, _ACROSS, WIDTH)


def one_variable(figures: Arrays, name: str, spec: Analysis) -> Chart:
    """From the shown values of that variable alone. It is narrow enough for a phone."""
    return _panels(figures, _plotted(figures, [name]), spec, 1, WIDTH / 2)


def _panels(
    figures: Arrays, variables: list[PlottedVariable], spec: Analysis, per_row: int, whole: float
) -> Chart:
    classes = np.sort(np.argsort(-figures["class_sizes"], kind="stable")[:MOST_CLASSES]).tolist()
    labels = [fitted(str(figures["classes"][code]), 1.8) for code in classes]
    height = max(1.1, 0.24 * len(classes)) if classes else 1.45
    left, gap, below = (widest(labels) + 0.2, 0.3, 0.45) if classes else (0.75, 0.6, 0.6)
    width = (whole - left - 0.25 - gap * (per_row - 1)) / per_row
    chart = Chart(math.ceil(len(variables) / per_row) * (0.3 + height + below), whole)
    roomy = widest([fitted(variable.name, WIDTH) for variable in variables]) < 0.9 * width
    title: dict[str, Any] = {"weight": "bold"} if roomy else {"size": 7}
    for at, variable in enumerate(variables):
        down, across = divmod(at, per_row)
        axes = chart.panel(left + across * (width + gap), 0.3 + down * (0.3 + height + below), width, height)
        axes.text(
            0, 1.05, fitted(variable.name, min(1.3 * width, whole - left)), transform=axes.transAxes, **title
        )
        if classes:
            members = [figures["shown_outcome"] == code for code in classes]
            (_shares if variable.levels else _strips)(axes, variable, members)
            axes.set(yticks=[], ylim=(len(classes) - 0.5, -0.5))
            canvas.label_rows(axes, [] if across else labels)
        elif spec.task == "regression":
            _scatter(axes, variable, figures["shown_outcome"], width)
            axes.set_ylabel("" if across else fitted(outcome_column(spec), height + 0.4))
        else:
            _survival(axes, variable, figures["shown_outcome"], figures["shown_event"])
            axes.set_xlabel(fitted(outcome_column(spec), width))
            axes.set_ylabel("" if across else "Share without an event")
    return chart


def kaplan_meier(time: Floats, event: Flags) -> tuple[Floats, Floats]:
    """The steps of the survival curve, from time 0."""
    times, at, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    return np.append(0, times), np.append(1, np.cumprod(1 - np.bincount(at, event) / at_risk))


def _jitter(count: int) -> Floats:
    """Evenly spread, and the same each time."""
    return (np.arange(count) * 0.618034 % 1 - 0.5) * 0.6


def _strips(axes: Axes, variable: PlottedVariable, members: list[Flags]) -> None:
    for row, member in enumerate(members):
        known = member & ~np.isnan(variable.values)
        if len(values := variable.values[known]):
            variable.dots(axes, values, row + _jitter(len(values)), known, colour(row))
            axes.plot([np.median(values)] * 2, [row - 0.4, row + 0.4], color=INK)
    canvas.compress_skewed_x(axes, variable.values)


def _shares(axes: Axes, variable: PlottedVariable, members: list[Flags]) -> None:
    groups, inches = variable.groups(), axes.bbox.width / axes.figure.dpi
    counts = np.array([[(own & member).sum() for member in members] for _, own in groups])
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    starts = np.cumsum(shares, axis=0) - shares
    for at, (level, _) in enumerate(groups):
        axes.barh(range(len(members)), shares[at], 0.8, starts[at], color=colour(at), alpha=0.55)
        for row in np.flatnonzero(shares[at] * inches > 0.12).tolist():
            label = fitted(level, shares[at, row] * inches)
            axes.text(starts[at, row] + shares[at, row] / 2, row, label, ha="center", va="center_baseline")
    axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])


def _scatter(axes: Axes, variable: PlottedVariable, outcome: Floats, width: float) -> None:
    if not variable.levels:
        variable.dots(axes, variable.values, outcome, np.ones(len(outcome), bool), BLUE)
        canvas.compress_skewed_x(axes, variable.values)
        return
    groups = variable.groups()
    for at, (_, own) in enumerate(groups):
        variable.dots(axes, at + _jitter(own.sum()), outcome[own], own, colour(at))
        axes.plot([at - 0.4, at + 0.4], [np.median(outcome[own])] * 2, color=INK)
    axes.set_xticks(range(len(groups)), [fitted(level, width / len(groups)) for level, _ in groups])


def _survival(axes: Axes, variable: PlottedVariable, time: Floats, event: Flags) -> None:
    groups = variable.groups() if variable.levels else _halves(variable.values)
    lines = [
        axes.step(*kaplan_meier(time[own], event[own]), where="post", color=colour(at))[0]
        for at, (_, own) in enumerate(groups)
    ]
    labels = [fitted(label, 1.2) for label, _ in groups]
    axes.legend(lines, labels, loc="lower left", handlelength=1, labelspacing=0.2, borderpad=0)
    axes.set(ylim=(0, 1.03), xlim=(0, None))
    axes.grid(axis="y", color=FAINT)


def _halves(values: Floats) -> list[tuple[str, Flags]]:
    known = values[~np.isnan(values)]
    if not len(known):
        return []
    # Where most samples share the largest value, nothing lies above the median.
    cut = min(np.median(known), known[known < known.max()].max(initial=known.min()))
    halves = [(f"≤ {cut:.3g}", values <= cut), (f"> {cut:.3g}", values > cut)]
    return [(label, own) for label, own in halves if own.any()]
