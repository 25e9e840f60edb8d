"""How important each variable is, against what chance gives."""

from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from rfselect.arrays import Floats, Ints
from rfselect.methods.significance import adjustment_factor
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, INK, ORANGE, PURPLE, VERMILION, Chart
from rfselect.report.text.facts import ranked_rows
from rfselect.result import Result
from rfselect.wording import (
    importance_name,
    sentence_case,
)

MOST_NAMED, MOST_BOXES = 20, 30

_DECISIONS = {
    "confirmed": ("Selected", BLUE),
    "tentative": ("Undecided", ORANGE),
    "rejected": ("Not selected", GREY),
    None: ("Ranked, with no test", BLUE),
}
_CUT_OFF: dict[str, Any] = {"color": INK, "linewidth": 1, "linestyle": ":"}
_CHANCE: dict[str, Any] = {"color": VERMILION, "linestyle": "--"}


def importance(result: Result) -> Chart:
    chart, axes = canvas.wide_panel("Rank", _importance_label(result))
    order = ranked_rows(result)
    # Beyond the first hundreds, dots lie on top of each other.
    ranks = np.unique(np.geomspace(1, len(order), 600).round().astype(np.int64))
    key = _dots(axes, result, ranks, order[ranks - 1])
    if _has_null(result):
        expected = _null_values(result, (ranks - 0.5) / len(order))
        (key["Expected by chance"],) = axes.plot(ranks, expected, **_CHANCE)
    canvas.log_x(axes, len(order))
    if cut_off := _cut_off(result):
        label, level = cut_off
        key[label], largest = axes.axhline(level, **_CUT_OFF), result.table["importance"][order[0]]
        if 0 < 10 * level < largest:
            canvas.compress_y(axes, level, largest)
    chart.key(key)
    return chart


def leading(result: Result) -> Chart:
    rows = ranked_rows(result)[:MOST_NAMED]
    chart, axes = canvas.named_rows(result.table["name"][rows].tolist(), _importance_label(result))
    axes.barh(range(len(rows)), result.table["importance"][rows], 0.7, color=_colours(result, rows))
    key = _decision_key(result, rows)
    if cut_off := _cut_off(result):
        key[cut_off[0]] = axes.axvline(cut_off[1], **_CUT_OFF)
    chart.key(key)
    return chart


def spectrum(result: Result) -> Chart:
    chart, axes = canvas.wide_panel("Rank", _importance_label(result))
    curves = result.summary["spectrum"]
    ranks = np.arange(1, len(curves["observed"]) + 1)
    key = _dots(axes, result, ranks, ranked_rows(result)[: len(ranks)])
    (key["Permuted outcomes: median"],) = axes.plot(ranks, curves["null_median"], **_CHANCE)
    key["5% to 95%"] = axes.fill_between(
        ranks, curves["null_5%"], curves["null_95%"], color=VERMILION, alpha=0.15, linewidth=0
    )
    canvas.log_x(axes, len(ranks))
    if 0 < 10 * curves["null_95%"][0] < curves["observed"][0]:
        canvas.compress_y(axes, curves["null_95%"][0], curves["observed"][0])
    chart.key(key)
    return chart


def boxes(result: Result) -> Chart:
    history, rows = result.figures["history"][:, :MOST_BOXES], result.figures["history_rows"][:MOST_BOXES]
    rounds = np.column_stack([history, result.figures["shadow"][:, ::-1]])
    least, lower, median, upper, greatest = np.nanquantile(rounds, [0, 0.25, 0.5, 0.75, 1], axis=0)
    order = np.argsort(-median, kind="stable")
    names = [*result.table["name"][rows], "Best shadow", "Mean shadow", "Worst shadow"]
    colours = np.array([*_colours(result, rows), *[PURPLE] * 3])
    chart, axes = canvas.named_rows([names[at] for at in order], _importance_label(result))
    y = np.argsort(order)
    axes.hlines(y, least, greatest, colours.tolist(), linewidth=0.8)
    axes.hlines(y, lower, upper, colours.tolist(), linewidth=9)
    axes.plot(median, y, "|", color=INK, markersize=9, markeredgewidth=1.2)
    key = _decision_key(result, rows) | {"Shadows": Patch(color=PURPLE)}
    key["Best shadow's median"] = axes.axvline(median[len(rows)], **_CUT_OFF)
    chart.key(key)
    return chart


def history(result: Result) -> Chart:
    chart, axes = canvas.wide_panel("Round", _importance_label(result))
    rows, shadow = result.figures["history_rows"], result.figures["shadow"]
    played = np.unique(np.linspace(0, len(shadow) - 1, 100).round().astype(np.int64))
    lines = [np.column_stack([played + 1, own]) for own in result.figures["history"][played].T]
    colours = _colours(result, rows)
    axes.add_collection(LineCollection(lines[::-1], colors=colours[::-1], linewidths=0.7, alpha=0.7))
    key = _decision_key(result, rows)
    (key["Best shadow"],) = axes.plot(played + 1, shadow[played, 2], color=INK, linewidth=1.8, marker=".")
    axes.locator_params("x", integer=True)
    chart.key(key)
    return chart


def elimination(result: Result) -> Chart:
    chart, axes = canvas.wide_panel("Variables kept", "Out-of-bag error (biased low)")
    size, error, spread = (
        np.array([step[name] for step in result.summary["steps"]])
        for name in ("size", "biased_oob_error", "standard_error")
    )
    chosen = result.summary["selected_size"], result.summary["biased_oob_error"]
    key: dict[str, Artist] = {
        "Chosen set": axes.plot(*chosen, "o", color=BLUE, markersize=9, zorder=3)[0],
        "Error": axes.plot(size, error, "o-", color=INK, markersize=3, linewidth=1)[0],
        "One standard error": axes.fill_between(
            size, np.maximum(error - spread, 0), error + spread, color=GREY, alpha=0.25, linewidth=0
        ),
        "Limit": axes.axhline((error + spread)[error.argmin()], **_CHANCE),
    }
    canvas.log_x(axes, size[0])
    axes.invert_xaxis()
    chart.key(key)
    return chart


def _importance_label(result: Result) -> str:
    if result.run.spec["method"]["name"] == "calibrated":
        return "Importance (SD above the shadows)"
    return sentence_case(importance_name(result.run.spec["importance"]["name"]))


def _dots(axes: Axes, result: Result, ranks: Ints, rows: Ints) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    for decision, (label, colour) in _DECISIONS.items():
        if (own := result.table["decision"][rows] == decision).any():
            values, layer = result.table["importance"][rows[own]], 2 if colour == GREY else 3
            (key[label],) = axes.plot(ranks[own], values, "o", color=colour, zorder=layer, markersize=5)
    return key


def _colours(result: Result, rows: Ints) -> list[str]:
    return [_DECISIONS[decision][1] for decision in result.table["decision"][rows]]


def _decision_key(result: Result, rows: Ints) -> dict[str, Artist]:
    present = set(result.table["decision"][rows])
    return {label: Patch(color=own) for decision, (label, own) in _DECISIONS.items() if decision in present}


def _has_null(result: Result) -> bool:
    return "null" in result.figures or result.run.spec["method"]["name"] == "breiman_cutler"


def _null_values(result: Result, shares: Floats) -> Floats:
    """The importance that each share of the null reaches."""
    if "null" not in result.figures:
        return -np.array([NormalDist().inv_cdf(share) for share in shares])
    values, at_or_above = result.figures["null"][:, ::-1]
    return np.asarray(np.interp(shares, at_or_above, values))


def _cut_off(result: Result) -> tuple[str, float] | None:
    method, table = result.run.spec["method"], result.table
    if method["name"] == "boruta":
        return "Best shadow's median", float(np.median(result.figures["shadow"][:, 2]))
    if method["name"] in ("altmann", "ranking"):
        return None
    importances, count = table["importance"], len(result.selected)
    least_selected = importances[table["selected"]].min(initial=np.inf)
    best_other = importances[table["decision"] == "rejected"].max(initial=-np.inf)
    if method["name"] == "backward_elimination":
        return "Cut-off", float(least_selected)
    adjust = method.get("adjust", "bh")
    share = method["alpha"] / adjustment_factor(result.run.variables.used, adjust)
    (level,) = _null_values(result, np.array([share * (1 if adjust == "none" else max(count, 1))]))
    # The stored null is thinned, so its estimate may fall just beyond a variable next to the true cut-off.
    level = np.clip(level, best_other, least_selected)
    return "Cut-off" if count else "Cut-off for a lone marker", float(level)
