"""The plots of a stability job."""

import math

import numpy as np

from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, INK, ORANGE, Chart
from rfselect.result import Result
from rfselect.studies.documents import StabilityDocument

_MOST_NAMED, _MOST_DOTS = 30, 2000


def frequency(result: Result, often: float) -> Chart:
    """Named bars, or dots by rank where the selected variables are too many to name."""
    table, label = result.table, "Subsamples in which it was selected"
    rows = np.lexsort((table["rank"], -table["frequency"]))
    rows = rows[(table["frequency"][rows] > 0) | table["selected"][rows]]
    named = len(result.selected) <= _MOST_NAMED
    rows = rows[:_MOST_NAMED] if named else rows[:: math.ceil(len(rows) / _MOST_DOTS)]
    colours = np.where(table["selected"][rows], BLUE, GREY).tolist()
    if named:
        chart, axes = canvas.named_rows(table["name"][rows].tolist(), label)
        axes.barh(range(len(rows)), table["frequency"][rows], 0.7, color=colours)
    else:
        chart, axes = canvas.wide_panel("Rank on all samples", label)
        axes.scatter(table["rank"][rows], table["frequency"][rows], 20, colours, linewidths=0, alpha=0.7)
        canvas.log_x(axes, table["rank"][rows].max())
    (axes.axvline if named else axes.axhline)(often, color=INK, linewidth=1, linestyle=":")
    (axes.xaxis if named else axes.yaxis).set_ticks(np.linspace(0, 1, 5), ["0%", "25%", "50%", "75%", "100%"])
    shades = {"Selected on all samples": BLUE, "Not selected on all samples": GREY}
    chart.key(canvas.patches(shades, colours))
    return chart


def errors(document: StabilityDocument, measure: str) -> Chart:
    summary = document.summary
    bars = [
        ("On unseen samples (honest)", document.holdout_error, BLUE),
        ("Out of bag after selection (flattering)", summary["biased_oob_error"], ORANGE),
        ("With no variables (chance)", summary["chance_error"], GREY),
    ]
    names, values, colours = zip(*(bar for bar in bars if bar[1] is not None), strict=True)
    chart, axes = canvas.named_rows(names, f"Error ({measure})")
    axes.barh(range(len(names)), values, 0.65, color=colours)
    spread = summary["holdout_error_se"] or 0
    axes.hlines(0, values[0] - spread, values[0] + spread, INK)
    return chart
