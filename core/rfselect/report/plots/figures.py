"""Drawing the plots of a result of any kind."""

from rfselect.errors import InputError, listing
from rfselect.report.content import Plot
from rfselect.report.kinds import report_of
from rfselect.report.plots.canvas import Chart, house_style
from rfselect.report.plots.lettering import find_fonts
from rfselect.result import Result


def plots_of(result: Result) -> dict[str, Plot]:
    """By name, in the order of the report."""
    return report_of(result).plots()


def draw(result: Result, name: str | None = None) -> Chart:
    plots = plots_of(result)
    plot = plots.get(next(iter(plots), "") if name is None else name)
    if plot is None:
        raise InputError(
            f"This result has no plot {name!r}. It has {listing(list(plots), 20) or 'none'}.", "unknown_plot"
        )
    return drawn(plot)


def drawn(plot: Plot) -> Chart:
    with house_style():
        chart = plot.draw()
        find_fonts(chart)
    return chart
