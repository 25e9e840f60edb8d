"""The plots of a tuning or a study."""

import math
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rfselect.arrays import Floats
from rfselect.report.content import Plot
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, INK, VERMILION, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted, widest
from rfselect.studies.documents import Row
from rfselect.studies.reports.scores import MOST_COMPARED, series, titled_rows
from rfselect.wording import as_typed

ERROR_BARS = "Lines reach one standard error each way."
_MOST_SETTINGS = 40
_MEASURES = {"fdr": "False discovery rate", "sensitivity": "Sensitivity", "jaccard": "Stability (Jaccard)"}
_MARKERS = "osD^vPX"
_ACROSS, _PANEL_HEIGHT, _ROW_HEIGHT = 3, 1.6, 2.4


def compared_settings(titled: list[tuple[str, Row]], target_fdr: float | None = None) -> dict[str, Plot]:
    caption = f"A good setting has a high sensitivity and a low false discovery rate. {ERROR_BARS}"
    if any(row.get("dropped") for _, row in titled):
        caption += " Settings that were dropped early saw fewer replicates, and can look better by chance."
    plot = Plot("The settings compared", caption, partial(_settings, titled, target_fdr))
    return {"settings": plot} if _any_known([row for _, row in titled], "sensitivity") else {}


def grid_plots(scores: list[Row], fields: list[str], effects: list[str]) -> dict[str, Plot]:
    plots = {
        field: Plot(
            f"The effect of {field}",
            f"The other settings stay at the baseline. {ERROR_BARS}",
            partial(_hyperparameter, scores, field),
        )
        for field in fields
        if _any_known([row for row in scores if row["varied"] == field], "fdr")
    }
    if _any_known(scores, "sensitivity"):
        plots["effect_sizes"] = Plot(
            "Sensitivity by effect size",
            "The share of the true variables of each size that is selected.",
            partial(_effect_sizes, scores, fields, effects),
        )
    return plots


def _settings(titled: list[tuple[str, Row]], target_fdr: float | None) -> Chart:
    """Each setting's sensitivity and false discovery rate, side by side."""
    titled = [(title, row) for title, row in titled if row["sensitivity"] is not None]
    titled.sort(
        key=lambda each: (not each[1].get("recommended"), each[1].get("dropped"), -each[1]["sensitivity"])
    )
    rows = [row for _, row in titled[:_MOST_SETTINGS]]
    labels = [fitted(title, 3.4) for title, _ in titled[:_MOST_SETTINGS]]
    left, height = widest(labels) + 0.15, 0.22 * max(len(rows), 3)
    chart, width = Chart(height + 0.85), (WIDTH - left - 0.5) / 2
    colours = [BLUE if row.get("recommended") else GREY if row.get("dropped") else INK for row in rows]
    for at, measure in enumerate(("sensitivity", "fdr")):
        axes = chart.panel(left + at * (width + 0.3), 0.35, width, height)
        value, error = _measured(rows, measure)
        axes.hlines(range(len(rows)), value - error, value + error, colours)
        axes.scatter(value, range(len(rows)), 30, colours, linewidths=0)
        axes.set(xlabel=_MEASURES[measure], yticks=[], ylim=(len(rows) - 0.4, -0.6))
        axes.grid(axis="x")
        canvas.label_rows(axes, [] if at else labels)
    if target_fdr is not None:
        shades = {"Recommended": BLUE, "Tried in full": INK, "Dropped early": GREY}
        key = canvas.patches(shades, colours)
        key["Target"] = axes.axvline(target_fdr, color=VERMILION, linestyle="--")
        chart.key(key)
    return chart


def _hyperparameter(scores: list[Row], field: str) -> Chart:
    """A panel per measure, against the values of one field while the others stay at the baseline."""
    lines = {
        name: [row for row in rows if row["varied"] in (None, field)] for name, rows in series(scores).items()
    }
    measures = {name: label for name, label in _MEASURES.items() if _any_known(scores, name)}
    values = sorted({row[field] for rows in lines.values() for row in rows}, key=_level_order)
    chart, panels = _panels(list(measures.values()), field, list(lines))
    for axes, measure in zip(panels, measures, strict=True):
        for at, rows in enumerate(lines.values()):
            ordered = sorted(rows, key=lambda row: values.index(row[field]))
            x = np.array([values.index(row[field]) for row in ordered]) + _dodge(at, len(lines))
            value, error = _measured(ordered, measure)
            axes.plot(x, value, **_look(at))
            axes.vlines(x, value - error, value + error, colour(at), linewidth=1)
        step = math.ceil(len(values) / 6)
        axes.set_xticks(range(0, len(values), step), list(map(as_typed, values[::step])))
        axes.set_xlim(-0.5, len(values) - 0.5)
        if measure == "fdr":
            axes.update_datalim([(0, 0)])
    return chart


def _effect_sizes(scores: list[Row], fields: list[str], effects: list[str]) -> Chart:
    """Sensitivity by effect size: per method, a panel for each field with a line for each of its values."""
    varied: list[str | None] = [*fields] or [None]
    cells = [(name, rows, field) for field in varied for name, rows in series(scores).items()][:MOST_COMPARED]
    chart, panels = _panels([f"{name}: sensitivity" for name, *_ in cells], "Effect size", [])
    for axes, (_, rows, field) in zip(panels, cells, strict=True):
        own = [row for row in rows if row["varied"] in (None, field)]
        own.sort(key=lambda row: _level_order(row.get(field or "setting")))
        for at, row in enumerate(own[:: math.ceil(len(own) / len(_MARKERS))]):
            sensitivity = np.array([row[f"sensitivity_{effect}"] for effect in effects], float)
            label = as_typed(row[field]) if field else None
            axes.plot(np.array(effects, float), sensitivity, **_look(at), linewidth=1, label=label)
        axes.set_ylim(-0.03, 1.03)
        if field:
            axes.legend(
                title=field, fontsize=7, title_fontsize=7, labelspacing=0.1, borderpad=0, handlelength=1.4
            )
    return chart


def importances(scores: list[Row], names: list[str]) -> Chart:
    """A panel per method and setting. Only those of one kind of importance share a scale."""
    titled = titled_rows(scores)[:MOST_COMPARED]
    left, height = widest(names) + 0.2, canvas.ROW * len(names) + 0.1
    across = 2 if len(titled) in (1, 2, 4) else _ACROSS
    chart, width = Chart(math.ceil(len(titled) / across) * (height + 0.8)), (WIDTH - left) / across - 0.3
    scales: dict[str, Axes] = {}
    for at, (title, row) in enumerate(titled):
        down, place = divmod(at, across)
        axes = chart.panel(left + place * (width + 0.3), 0.45 + down * (height + 0.8), width, height)
        if scales.setdefault(row["importance"], axes) is not axes:
            axes.sharex(scales[row["importance"]])
        value, error = np.hstack([_measured([row], f"importance_{name}") for name in names])
        axes.barh(range(len(names)), value, 0.7, color=colour(list(scales).index(row["importance"])))
        axes.hlines(range(len(names)), value - error, value + error, INK, linewidth=1)
        axes.axvline(0, color=INK, linewidth=0.6)
        axes.set(yticks=[], ylim=(len(names) - 0.4, -0.6))
        lines = (fitted(part, width + 0.2) for part in title.split(", ", 1))
        axes.text(0, 1.05, "\n".join(lines), transform=axes.transAxes)
        canvas.label_rows(axes, [] if place else names)
    return chart


def _panels(titles: list[str], x_label: str, lines: list[str]) -> tuple[Chart, list[Axes]]:
    key: dict[str, Artist] = {name: Line2D([], [], **_look(at)) for at, name in enumerate(lines)}
    top = 0.3 + 0.2 * math.ceil(len(key) / _ACROSS)
    across = 2 if len(titles) in (1, 2, 4, 8) else _ACROSS
    chart, width = Chart(top + math.ceil(len(titles) / across) * _ROW_HEIGHT - 0.25), (WIDTH - 0.1) / across
    panels = []
    for at, title in enumerate(titles):
        down, place = divmod(at, across)
        axes = chart.panel(0.55 + place * width, top + down * _ROW_HEIGHT, width - 0.55, _PANEL_HEIGHT)
        axes.text(0, 1.05, fitted(title, width - 0.5), transform=axes.transAxes, weight="bold")
        axes.set_xlabel(x_label)
        axes.grid(axis="y")
        panels.append(axes)
    if key:
        chart.key(key, 0.5, _ACROSS)
    return chart, panels


def _look(at: int) -> dict[str, Any]:
    return {"color": colour(at), "marker": _MARKERS[at % len(_MARKERS)]}


def _dodge(at: int, count: int) -> float:
    return 0.07 * (at - (count - 1) / 2)


def _measured(rows: list[Row], measure: str) -> Floats:
    """The values, and their standard errors."""
    return np.array([[row[measure] for row in rows], [row[f"{measure}_se"] or 0 for row in rows]], float)


def _any_known(rows: list[Row], measure: str) -> bool:
    return any(row[measure] is not None for row in rows)


def _level_order(value: object) -> tuple[bool, float, str]:
    """Numbers in order, after words such as `sqrt`."""
    return (True, value, "") if isinstance(value, int | float) else (False, 0, str(value))
