"""All variables at a glance, in a volcano plot, and all samples, by their principal components."""

import json
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from rfselect.arrays import Flags, Floats, Ints
from rfselect.report.content import Plot
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import BLUE, GREY, INK, PALETTE, VERMILION, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted, widest
from rfselect.report.text.effects import TITLES, compared
from rfselect.report.text.facts import samples_used
from rfselect.result import Result
from rfselect.spec import Analysis
from rfselect.wording import quoted

_FEWEST_IN_VOLCANO, _MOST_NAMED, _GRID = 10, 8, (160, 70)
_MAP_HEIGHT = 2.7

Groups = list[tuple[str, Flags]]


def overview_plots(result: Result, spec: Analysis) -> dict[str, Plot]:
    plots = {}
    if np.isfinite(np.add(*_volcano_points(result))).sum() >= _FEWEST_IN_VOLCANO:
        caption = "Each variable's effect against the evidence for it."
        if not np.isnan(result.table["p_value"]).all():
            caption += " A level row of dots at the top has the smallest p-value that the test can give."
        if result.selected:
            caption += " A variable can be selected with little effect: for its spread, say, or in a pair."
        plots["volcano"] = Plot("Effect and evidence", caption, partial(volcano, result, spec))
    if "map_scores" in result.figures:
        shown, used = result.figures["map_scores"].shape[1], samples_used(result)
        caption = "Principal components of up to 1,000 standardised variables, chosen without the outcome."
        if "map_batches" in result.figures:
            caption += " Batches have not been taken out here."
        if json.loads(result.figures["map_labels"].item())["outliers"]:
            caption += " The named samples lie far from the rest. List any that failed in exclude_samples."
        if shown < used:
            caption += f" It shows {shown:,} of the {used:,} samples."
        plots["samples"] = Plot("The samples", caption, partial(sample_map, result, spec))
    return plots


def _measure(result: Result) -> str:
    return next((name for name in TITLES if name in result.table), "effect")


def _volcano_points(result: Result) -> tuple[Floats, Floats]:
    table, measure = result.table, _measure(result)
    x = np.log2(table[measure]) if measure == "hazard_ratio" else table[measure]
    if np.isnan(table["p_value"]).all():
        return x, table["importance"]
    p_value = table["p_value"]
    return x, -np.log10(np.maximum(p_value, p_value.min(where=p_value > 0, initial=1) / 2))


def volcano(result: Result, spec: Analysis) -> Chart:
    table, measure, (x, y) = result.table, _measure(result), _volcano_points(result)
    labels = {
        "hazard_ratio": "Log2 hazard ratio",
        "effect": f"Rank correlation with {'risk' if spec.task == 'survival' else 'the outcome'}",
    }
    x_label = labels.get(measure) or fitted(f"{TITLES[measure]}, {compared(spec)}", WIDTH - 1)
    chart, axes = canvas.wide_panel(x_label, "Importance" if np.isnan(table["p_value"]).all() else "-log10 p")
    known, selected = np.isfinite(x + y), table["selected"]
    kinds = {
        "Not selected": (GREY, ~selected),
        "Selected, lower": (BLUE, selected & (x < 0)),
        "Selected, higher": (VERMILION, selected & (x >= 0)),
    }
    # Of the variables that would be drawn in one spot, one is enough.
    spots = [
        np.rint(own / (np.ptp(own[known]) or 1) * steps) for own, steps in zip((x, y), _GRID, strict=True)
    ]
    key: dict[str, Artist] = {}
    for label, (shade, members) in kinds.items():
        if len(rows := np.flatnonzero(members & known)):
            rows = rows[np.unique(spots[0][rows] + 1j * spots[1][rows], return_index=True)[1]]
            key[label] = axes.plot(x[rows], y[rows], "o", color=shade, alpha=0.7, markersize=3.5)[0]
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.margins(0.08)
    leading = np.flatnonzero(selected & known)
    leading = leading[np.argsort(table["rank"][leading])[:_MOST_NAMED]]
    _name_points(axes, x[leading], y[leading], table["name"][leading].tolist())
    if result.selected:
        chart.key(key)
    return chart


def sample_map(result: Result, spec: Analysis) -> Chart:
    figures, labels = result.figures, json.loads(result.figures["map_labels"].item())
    outcome = spec.outcome if isinstance(spec.outcome, str) else spec.outcome.event
    (x, y), panels = figures["map_scores"], {outcome: _outcome_groups(result, spec)}
    if "map_batches" in figures:
        (name,), levels = labels["batch"]
        panels[name] = _largest(figures["map_batches"], levels)
    chart, room = Chart(_MAP_HEIGHT + 0.85), WIDTH / len(panels)
    for at, (name, groups) in enumerate(panels.items()):
        texts = [fitted(label, room / 4.5) for label, _ in groups]
        width = min(room - 1.15 - max(widest(texts), 0.3), 1.7 * _MAP_HEIGHT)
        axes = chart.panel(at * room + 0.65, 0.3, width, _MAP_HEIGHT)
        dots = [
            axes.plot(
                x[own], y[own], "o", color=colour(index), alpha=0.75, markersize=5 if len(x) < 300 else 3
            )[0]
            for index, (_, own) in enumerate(groups)
        ]
        axes.legend(dots, texts, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, borderaxespad=0)
        axes.text(0, 1.03, fitted(f"By {quoted(name)}", width), transform=axes.transAxes, weight="bold")
        first, second = (f"Component {n + 1} ({share:.0%})" for n, share in enumerate(figures["map_shares"]))
        axes.set(xlabel=first, ylabel=second)
        axes.margins(0.08)
        far = [row for row, _ in labels["outliers"]]
        _name_points(axes, x[far], y[far], [label for _, label in labels["outliers"]])
    return chart


def _outcome_groups(result: Result, spec: Analysis) -> Groups:
    y, event = result.figures["map_outcome"], result.figures["map_event"]
    if spec.task == "classification":
        return _largest(y.astype(np.int64), result.figures["classes"].tolist())
    if spec.task == "survival":
        return [("censored", ~event), ("event", event)]
    middle = np.median(y)
    return [(f"≤ {middle:.3g}", y <= middle), (f"> {middle:.3g}", y > middle)]


def _largest(codes: Ints, levels: list[str]) -> Groups:
    """A colour for each level or, where there are too few colours, for the largest levels."""
    fits = len(levels) + (codes < 0).any() <= len(PALETTE)
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels))
    kept = np.sort(np.argsort(-sizes, kind="stable")[: len(PALETTE) - (not fits)])
    groups = [(levels[code], codes == code) for code in kept.tolist()]
    others = ~np.isin(codes, kept)
    return [*groups, ("(others)", others)] if others.any() else groups


def _name_points(axes: Axes, x: Floats, y: Floats, names: list[str]) -> None:
    """Each on the side with room, unless it would cover an earlier name."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    inches = axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi
    taken: list[tuple[float, float, float]] = []
    for across, up, name in zip(x.tolist(), y.tolist(), (fitted(name, 1.4) for name in names), strict=True):
        at, level = (across - left) / (right - left) * inches[0], (up - bottom) / (top - bottom) * inches[1]
        length = 0.9 * widest([name]) + 0.06
        outward = 1 if at > inches[0] / 2 else -1
        side = outward if 0 <= at + outward * length <= inches[0] else -outward
        start, end = sorted((at, at + side * length))
        if not any(start < other[1] and other[0] < end and abs(level - other[2]) < 0.12 for other in taken):
            taken.append((start, end, level))
            place: dict[str, Any] = {"xytext": (4 * side, 0), "textcoords": "offset points", "va": "center"}
            axes.annotate(name, (across, up), ha="left" if side > 0 else "right", size=7, color=INK, **place)
