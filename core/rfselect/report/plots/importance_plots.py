"""How important each variable is, against what chance gives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from rfselect.arrays import Floats, Ints
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, INK, ORANGE, VERMILION, Chart
from rfselect.report.text.facts import ranked_rows
from rfselect.result import Result

MOST_NAMED = 20

_DECISIONS = {
    "confirmed": ("Selected", BLUE),
    "tentative": ("Undecided", ORANGE),
    "rejected": ("Not selected", GREY),
    None: ("Ranked, with no test", BLUE),
}
CUT_OFF: dict[str, Any] = {"color": INK, "linewidth": 1, "linestyle": ":"}
CHANCE: dict[str, Any] = {"color": VERMILION, "linestyle": "--"}


def by_rank(
    result: Result,
    label: str,
    cut_off: tuple[str, float] | None,
    null_quantiles: Callable[[Floats], Floats] | None,
) -> Chart:
    chart, axes = canvas.wide_panel("Rank", label)
    order = ranked_rows(result)
    # Beyond the first hundreds, dots lie on top of each other.
    ranks = np.unique(np.geomspace(1, len(order), 600).round().astype(np.int64))
    key = dots(axes, result, ranks, order[ranks - 1])
    if null_quantiles:
        expected = null_quantiles((ranks - 0.5) / len(order))
        (key["Expected by chance"],) = axes.plot(ranks, expected, **CHANCE)
    canvas.log_x(axes, len(order))
    if cut_off:
        name, level = cut_off
        key[name], largest = axes.axhline(level, **CUT_OFF), result.table["importance"][order[0]]
        if 0 < 10 * level < largest:
            canvas.compress_y(axes, level, largest)
    chart.key(key)
    return chart


def leading(result: Result, label: str, cut_off: tuple[str, float] | None) -> Chart:
    rows = ranked_rows(result)[:MOST_NAMED]
    chart, axes = canvas.named_rows(result.table["name"][rows].tolist(), label)
    axes.barh(range(len(rows)), result.table["importance"][rows], 0.7, color=colours(result, rows))
    key = decision_key(result, rows)
    if cut_off:
        key[cut_off[0]] = axes.axvline(cut_off[1], **CUT_OFF)
    chart.key(key)
    return chart


def dots(axes: Axes, result: Result, ranks: Ints, rows: Ints) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    for decision, (label, colour) in _DECISIONS.items():
        if (own := result.table["decision"][rows] == decision).any():
            values, layer = result.table["importance"][rows[own]], 2 if colour == GREY else 3
            (key[label],) = axes.plot(ranks[own], values, "o", color=colour, zorder=layer, markersize=5)
    return key


def colours(result: Result, rows: Ints) -> list[str]:
    return [_DECISIONS[decision][1] for decision in result.table["decision"][rows]]


def decision_key(result: Result, rows: Ints) -> dict[str, Artist]:
    present = set(result.table["decision"][rows])
    return {label: Patch(color=own) for decision, (label, own) in _DECISIONS.items() if decision in present}
