"""The look of every plot, and the drawing steps that plots share.

Panels are placed by hand, in inches: a layout engine would draw each plot twice.
"""

import math
import threading
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from rfselect.arrays import Floats
from rfselect.report.plots.images import to_svg
from rfselect.report.plots.lettering import FONT, FONT_SIZE, fitted, widest

# Okabe and Ito's colours, which readers with any common colour-blindness can tell apart.
BLUE, ORANGE, GREEN, PURPLE, VERMILION = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, "#56b4e9", VERMILION, "#444444")
INK, GREY, FAINT = "#1f2933", "#9aa5b1", "#e9edf1"

WIDTH, ROW = 8.0, 0.19
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rfselect",
    "font.family": FONT,
    "font.size": FONT_SIZE,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "figure.facecolor": "white",
    "savefig.dpi": 200,
    "axes.facecolor": "none",
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0,
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
}
_STYLE_LOCK = threading.RLock()


@contextmanager
def house_style(needs_glyphs: bool = False) -> Iterator[None]:
    """Matplotlib's settings are global, so one thread draws at a time."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        if not needs_glyphs:  # An SVG keeps text as text, for the reader's fonts to draw.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class Chart(Figure):
    """A figure that keeps its style when it is saved later, and shows itself in a notebook without pyplot."""

    def __init__(self, height: float, width: float = WIDTH) -> None:
        super().__init__(figsize=(width, height))

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        across, down = self.get_figwidth(), self.get_figheight()
        axes = self.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6 if width > 3 else 4, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(FuncFormatter(_tick))
        return axes

    def key(self, entries: dict[str, Artist], left: float = 0.8, across: int = 6) -> None:
        """A legend along the top."""
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (left / WIDTH, 1), "borderpad": 0}
        self.legend(entries.values(), entries, ncols=across, columnspacing=1, handletextpad=0.5, **place)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with house_style(needs_glyphs=kwargs.get("format") != "svg"):
            super().savefig(*args, **kwargs)

    def _repr_svg_(self) -> str:
        return to_svg(self)


def patches(shades: dict[str, str], used: Collection[str]) -> dict[str, Artist]:
    """For a legend, those of the labelled colours that are in use."""
    return {label: Patch(color=shade) for label, shade in shades.items() if shade in used}


def wide_panel(x_label: str, y_label: str) -> tuple[Chart, Axes]:
    chart = Chart(3.5)
    axes = chart.panel(0.8, 0.35, WIDTH - 1, 2.65)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y")
    return chart, axes


def named_rows(names: Sequence[str], x_label: str) -> tuple[Chart, Axes]:
    """A panel whose row `i`, counted from the top, lies at y = `i`."""
    labels, height = [fitted(name, 3.4) for name in names], ROW * max(len(names), 4)
    left = max(0.8, widest(labels) + 0.15)
    chart = Chart(height + 0.85)
    axes = chart.panel(left, 0.35, WIDTH - left - 0.2, height)
    axes.set(xlabel=x_label, yticks=[], ylim=(len(names) - 0.4, -0.6))
    axes.grid(axis="x")
    label_rows(axes, labels)
    return chart, axes


def label_rows(axes: Axes, labels: Sequence[str], right: bool = False) -> None:
    """Plain texts, which draw several times as fast as ticks."""
    gap = 6 / axes.bbox.width * axes.figure.dpi / 100
    x, align = (1 + gap, "left") if right else (-gap, "right")
    for row, label in enumerate(labels):
        axes.text(x, row, label, transform=axes.get_yaxis_transform(), ha=align, va="center_baseline")


def log_x(axes: Axes, largest: float) -> None:
    steps = (1, 2, 5) if largest < 1000 else (1,)
    axes.set_xscale("log")
    axes.set_xticks([step * 10**power for power in range(8) for step in steps if step * 10**power <= largest])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))


def compress_y(axes: Axes, linear_width: float, largest: float) -> None:
    """Linear around 0 and logarithmic beyond, so that a few giants do not flatten the rest."""
    steps = (step * 10.0**power for power in range(-30, 120) for step in (1, 3))
    axes.set_yscale("asinh", linear_width=linear_width)
    axes.autoscale(axis="y")
    axes.set_yticks([0, *(step for step in steps if linear_width / 2 < step <= largest)])
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.set_ylabel(f"{axes.get_ylabel()}\n(compressed scale)")


def compress_skewed_x(axes: Axes, values: Floats) -> None:
    """Counts and abundances span powers of ten, and on a plain axis most of them would lie in one spot."""
    positive = values[values > 0]
    if len(positive) < 5 or (values < 0).any():
        return
    small, largest = np.quantile(positive, 0.1, method="lower"), positive.max()
    if largest > 30 * small and largest > 20 * np.nanmedian(values):
        powers = range(math.ceil(math.log10(small) + 0.3), math.floor(math.log10(largest)) + 1)
        axes.set_xscale("asinh", linear_width=small)
        axes.autoscale(axis="x")
        ticks = [0, *(10.0**power for power in powers[:: math.ceil(len(powers) / 3)])]
        axes.set_xticks(ticks, [_tick(tick, 0) for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlabel("(compressed scale)", fontsize=7, labelpad=1)


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def _tick(value: float, _position: int) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 and value % 1 == 0 else f"{value + 0:g}"
