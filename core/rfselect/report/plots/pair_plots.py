"""The leading interactions: each pair of variables against each other, coloured by the outcome."""

import json

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis

from rfselect.arrays import Flags, Floats
from rfselect.report.plots.canvas import PALETTE, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted
from rfselect.result import Result, SelectionDocument

_ACROSS, _SIDE, _FEW_VALUES = 3, 1.85, 6


def leading_pairs(result: Result[SelectionDocument], task: str) -> Chart:
    figures, chart = result.figures, Chart(_SIDE + 0.95)
    values, levels = figures["pair_values"], json.loads(figures["pair_levels"].item())
    key: dict[str, Artist] = {}
    for at, pair in enumerate(result.document.pairs[: len(values) // 2]):
        axes = chart.panel(0.75 + at * (WIDTH - 0.2) / _ACROSS, 0.35, _SIDE, _SIDE)
        x, y = (
            _placed(axis, name, values[2 * at + side], levels[2 * at + side], side)
            for side, (axis, name) in enumerate(zip((axes.xaxis, axes.yaxis), pair.variables, strict=True))
        )
        for number, (label, own) in enumerate(_groups(result, task)):
            (key[label],) = axes.plot(x[own], y[own], "o", color=colour(number), alpha=0.6, markersize=3.5)
    chart.key(key, across=len(PALETTE))
    return chart


def _placed(axis: Axis, name: str, values: Floats, levels: list[str], side: int) -> Floats:
    """Samples with one of a few values are spread out, or they would hide each other."""
    axis.set_label_text(fitted(name, _SIDE + 0.4))
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) > _FEW_VALUES:
        return values
    labels = [fitted(levels[int(value)], 0.4) if levels else f"{value:.3g}" for value in distinct]
    axis.set_ticks(range(len(distinct)), labels)
    places = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
    return places + np.random.default_rng(side).uniform(-0.3, 0.3, len(values))


def _groups(result: Result[SelectionDocument], task: str) -> list[tuple[str, Flags]]:
    figures, outcome = result.figures, result.figures["shown_outcome"]
    if task == "classification":
        largest = np.sort(np.argsort(-figures["class_sizes"], kind="stable")[: len(PALETTE)])
        return [
            (fitted(str(figures["classes"][code]), 6 / len(largest)), outcome == code) for code in largest
        ]
    if task == "survival":
        return [("Censored", ~figures["shown_event"]), *_halves(outcome, figures["shown_event"], "Event at")]
    return _halves(outcome, np.ones(len(outcome), bool), "Outcome")


def _halves(outcome: Floats, among: Flags, name: str) -> list[tuple[str, Flags]]:
    cut = float(np.median(outcome[among])) if among.any() else 0.0
    return [
        (f"{name} ≤ {cut:.3g}", among & (outcome <= cut)),
        (f"{name} > {cut:.3g}", among & (outcome > cut)),
    ]
