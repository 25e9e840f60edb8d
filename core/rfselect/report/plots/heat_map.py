"""The selected variables in every sample, with those that vary alike side by side."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.image import AxesImage

from rfselect.arrays import Floats, Ints
from rfselect.report.plots import canvas
from rfselect.report.plots.canvas import GREY, INK, WIDTH, Chart, colour
from rfselect.report.plots.lettering import fitted, widest
from rfselect.result import Result
from rfselect.wording import number

MOST_NAMED = 60
_LIMIT, _TREE_WIDTH = 2.5, 0.7


def mapped_variables(result: Result) -> Ints:
    """Positions among the shown variables: those that are selected and have an order."""
    figures = result.figures
    return np.flatnonzero(result.table["selected"][figures["shown_rows"]] & ~figures["shown_categorical"])


def heat_map(result: Result, outcome_name: str) -> Chart:
    from scipy.cluster import hierarchy

    figures, positions = result.figures, mapped_variables(result)
    scores, outcome = _normal_scores(figures["shown_values"][positions]), figures["shown_outcome"]
    filled = np.nan_to_num(scores)
    tree = hierarchy.dendrogram(hierarchy.linkage(filled, "average"), no_plot=True)
    blocks = [np.flatnonzero(outcome == code) for code in range(len(figures["classes"]))]
    if blocks:
        samples = np.concatenate([own[_clustered(filled.T[own])] for own in blocks])
    else:
        samples = np.argsort(outcome, kind="stable")
    names = result.table["name"][figures["shown_rows"][positions[tree["leaves"]]]]
    labels = [fitted(name, 2.6) for name in names] if len(names) <= MOST_NAMED else []
    width = WIDTH - _TREE_WIDTH - max(0.2, widest(labels) + 0.15)
    height = min(0.24 * len(names), max(3.0, 0.14 * len(names))) if labels else 5.5
    classes = [fitted(str(name), 1.6) for name in figures["classes"]]
    upright = any(
        widest([name]) > width * len(own) / len(outcome) for name, own in zip(classes, blocks, strict=True)
    )
    top = 0.3 + (widest(classes) if upright else 0.15)
    chart = Chart(top + height + 0.6)

    cells = _bare(chart.panel(_TREE_WIDTH, top, width, height))
    colours = matplotlib.colormaps["RdBu_r"].with_extremes(bad=GREY)
    image = cells.imshow(
        scores[tree["leaves"]][:, samples],
        colours,
        aspect="auto",
        interpolation="none",
        clim=(-_LIMIT, _LIMIT),
    )
    canvas.label_rows(cells, labels, right=True)
    _draw_tree(_bare(chart.panel(0.05, top, _TREE_WIDTH - 0.08, height)), tree["icoord"], tree["dcoord"])
    band = _bare(chart.panel(_TREE_WIDTH, top - 0.16, width, 0.11))
    if blocks:
        edges = np.cumsum([0, *map(len, blocks)])
        cells.vlines(edges[1:-1] - 0.5, -0.5, len(names) - 0.5, "white", linewidth=2)
        _draw_classes(band, classes, edges, upright)
    else:
        _draw_gradient(band, outcome_name, outcome[samples])
    _draw_scale(chart.panel(_TREE_WIDTH, top + height + 0.15, 1.8, 0.1), image)
    return chart


def _clustered(rows: Floats) -> Ints:
    """An order in which alike rows lie together."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    return leaves_list(linkage(rows, "average")) if len(rows) > 1 else np.arange(len(rows))


def _normal_scores(values: Floats) -> Floats:
    """From each row's ranks, which are all that a tree sees. One outlier cannot wash out the colours."""
    from scipy.special import ndtri

    scores = np.full(values.shape, np.nan)
    for row, own in zip(scores, values, strict=True):
        known = ~np.isnan(own)
        at, ties = np.unique(own[known], return_inverse=True, return_counts=True)[1:]
        row[known] = ndtri((np.cumsum(ties) - ties / 2) / ties.sum())[at]
    return scores


def _bare(axes: Axes) -> Axes:
    axes.set(xticks=[], yticks=[])
    axes.set_axis_off()
    return axes


def _draw_tree(axes: Axes, across: list[list[float]], depth: list[list[float]]) -> None:
    """SciPy puts the leaves 10 apart."""
    axes.add_collection(LineCollection(list(np.dstack([depth, across])), colors=INK, linewidths=0.5))
    axes.set(xlim=(1.02 * np.max(depth) or 1, 0), ylim=(10 * (len(across) + 1), 0))


def _draw_classes(axes: Axes, classes: list[str], edges: Ints, upright: bool) -> None:
    colours = [colour(code) for code in range(len(classes))]
    axes.bar(edges[:-1], 1, np.diff(edges), align="edge", color=colours)
    axes.set(xlim=(0, edges[-1]), ylim=(0, 1))
    for name, middle in zip(classes, (edges[:-1] + edges[1:]) / 2, strict=True):
        if upright:
            axes.text(middle, 1.4, name, rotation=90, rotation_mode="anchor", va="center")
        else:
            axes.text(middle, 1.4, name, ha="center")


def _draw_gradient(axes: Axes, name: str, outcome: Floats) -> None:

    axes.imshow(outcome[None], "cividis", aspect="auto", interpolation="none")
    texts = number(outcome[0]), fitted(name, 3), number(outcome[-1])
    for x, align, text in zip((0, 0.5, 1), ("left", "center", "right"), texts, strict=True):
        axes.text(x, 1.4, text, ha=align, transform=axes.transAxes)


def _draw_scale(axes: Axes, image: AxesImage) -> None:
    extent = (-_LIMIT, _LIMIT, 0, 1)
    axes.imshow(np.linspace(0, 1, 64)[None], image.cmap, aspect="auto", interpolation="none", extent=extent)
    axes.set_xticks([-1.96, 0, 1.96], ["low", "median", "high"])
    axes.set(yticks=[], frame_on=False)
    axes.text(1.05, 0, "A sample's rank within the variable", transform=axes.transAxes)
