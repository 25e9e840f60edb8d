"""The plots of a panel and of a validation."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rfselect.arrays import Floats
from rfselect.panels.documents import OperatingPoint, PanelDocument
from rfselect.panels.model import PanelModel
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, ORANGE, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted

_SIDE, _ACROSS, _ROW_HEIGHT = 3.1, 5, 1.55
_STYLES = ("-", "--", ":")


def _square(x_label: str, y_label: str, low: float = 0, high: float = 1) -> tuple[Chart, Axes]:
    """With its diagonal."""
    chart, margin = Chart(_SIDE + 0.65), (high - low) / 50 or 1
    axes = chart.panel((WIDTH - _SIDE) / 2, 0.1, _SIDE, _SIDE)
    limits = (low - margin, high + margin)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=limits, ylim=limits)
    axes.plot([low, high], [low, high], color=GREY, linewidth=1, linestyle=":")
    return chart, axes


def _line(axes: Axes, x: Floats, y: Floats, at: int, label: str, marker: str = "") -> Artist:
    style = _STYLES[at // len(canvas.PALETTE)]
    return axes.plot(x, y, color=colour(at), linestyle=style, marker=marker, label=fitted(label, 1.8))[0]


def _key_beside(axes: Axes, lines: list[Artist]) -> None:
    labels = [str(line.get_label()) for line in lines]
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1.02, 1), labelspacing=0.2)


def roc(curves: Floats, labels: Sequence[str], points: Sequence[OperatingPoint]) -> Chart:
    chart, axes = _square("1 - specificity", "Sensitivity")
    _key_beside(
        axes, [_line(axes, curves[at, 0], curves[at, 1], at, label) for at, label in enumerate(labels)]
    )
    for at, point in enumerate(points):
        place = 1 - point["specificity"], point["sensitivity"]
        axes.plot(*place, "o", color=colour(labels.index(point["label"])), markersize=7)
        if point["threshold"] is not None:
            axes.annotate(
                f"{point['threshold']:g}", place, xytext=(6, -12 + 10 * at), textcoords="offset points"
            )
    return chart


def calibration(bins: Floats, labels: Sequence[str]) -> Chart:
    chart, axes = _square("Predicted probability", "Observed share")
    _key_beside(
        axes, [_line(axes, bins[at, 0], bins[at, 1], at, label, "o") for at, label in enumerate(labels)]
    )
    return chart


def dots(pairs: Floats) -> Chart:
    chart, axes = _square("Predicted", "Observed", pairs.min(), pairs.max())
    axes.scatter(pairs[0], pairs[1], 16, BLUE, linewidths=0, alpha=0.7)
    return chart


def survival(curves: Floats) -> Chart:
    chart, axes = canvas.wide_panel("Time", "Share without an event")
    sides = zip(("Risk score up to 0", "Above 0"), curves[1:], (BLUE, ORANGE), strict=True)
    chart.key({label: axes.step(curves[0], own, where="post", color=shade)[0] for label, own, shade in sides})
    axes.set(ylim=(0, 1.02), xlim=(0, None))
    return chart


def by_size(document: PanelDocument, metric: str, names: Mapping[str, str]) -> Chart:
    chart, axes = canvas.wide_panel("Variables in the panel", metric)
    sizes, value, low, high = np.array(
        [(at["size"], at["value"], at["low"], at["high"]) for at in document.by_size]
    ).T
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.15, linewidth=0 if len(sizes) > 1 else 8)
    lines: dict[str, Artist] = {"Panel": axes.plot(sizes, value, color=BLUE, marker="o")[0]}
    for at, (name, found) in enumerate(document.baselines.items()):
        shade = GREY if name == "chance" else colour(at)
        lines[names[name]] = axes.axhline(found["value"], color=shade, linewidth=1.2, linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))
    chart.key(lines)
    return chart


def effects(model: PanelModel, values: Floats, means: Floats) -> Chart:
    """Small plots on one vertical scale, so that the members can be compared."""
    shown = list(range(len(model.classes) == 2, means.shape[2]))
    rows, pitch = math.ceil(len(values) / _ACROSS), (WIDTH - 0.8) / _ACROSS
    top = 0.25 + (0.2 * math.ceil(len(shown) / 4) if model.classes else 0)
    chart, known = (
        Chart(top + rows * _ROW_HEIGHT - 0.2),
        np.nan_to_num(means[..., shown], nan=np.nanmedian(means)),
    )
    margin, lines = float(np.ptp(known)) / 20 or 0.1, []
    for at, variable in enumerate(model.variables):
        row, column = divmod(at, _ACROSS)
        axes = chart.panel(0.75 + column * pitch, top + row * _ROW_HEIGHT, pitch - 0.2, _ROW_HEIGHT - 0.62)
        axes.set_title(fitted(variable.name, pitch - 0.1), fontsize="medium", pad=4)
        axes.set_ylim(known.min() - margin, known.max() + margin)
        axes.grid(axis="y")
        labels, marker = model.classes or [""], "o" if variable.levels else ""
        lines = [
            _line(axes, values[at], means[at, :, own], place, labels[own], marker)
            for place, own in enumerate(shown)
        ]
        if variable.levels:
            _label_levels(axes, variable.levels, pitch - 0.2)
        else:
            canvas.compress_skewed_x(axes, values[at])
        if column:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(
                {"classification": "Probability", "regression": "Prediction", "survival": "Risk score"}[
                    model.task
                ]
            )
    if model.classes:
        chart.key({str(line.get_label()): line for line in lines}, across=4)
    return chart


def _label_levels(axes: Axes, levels: Sequence[str], width: float) -> None:
    """Levels lie on no scale, so no line joins them."""
    named = levels if len(levels) <= 5 else []
    axes.set_xticks(range(len(named)), [fitted(level, width / len(levels)) for level in named], fontsize=7)
    axes.set_xlim(-0.5, len(levels) - 0.5)
    for line in axes.lines:
        line.set_linestyle("")
