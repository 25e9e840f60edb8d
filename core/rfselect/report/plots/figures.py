"""Which plots a result has, and what each one shows."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rfselect.errors import InputError, listing
from rfselect.report.plots import heat_map, importance_plots, sample_plots, score_plots, stability_plots
from rfselect.report.plots.canvas import Chart, house_style
from rfselect.report.plots.lettering import find_fonts
from rfselect.result import Result

_CHANCE = "The dashed line is where the dots would lie if no variable were related to the outcome."
_IMPORTANCE_CAPTIONS = {
    "calibrated": (
        f"{_CHANCE} It comes from the shadows: copies of the variables with their samples shuffled."
    ),
    "vita": f"{_CHANCE} It comes from the negative importances and their mirror images.",
    "breiman_cutler": (
        "The dashed line is the normal distribution that this test assumes for unrelated variables."
    ),
    "boruta": "Each importance is a mean over the rounds in which the variable took part.",
}
# For numbers, and for categories.
_PANEL_CAPTIONS = {
    "classification": (
        "A dot is a sample, and a line the median.",
        "Bars give the share of each level in a class.",
    ),
    "regression": (
        "A dot is a sample, with its outcome upwards.",
        "A line is the median outcome of a level.",
    ),
    "survival": (
        "Kaplan-Meier curves compare the samples below and above a variable's median.",
        "A category has a Kaplan-Meier curve for each level.",
    ),
}


class Plot(NamedTuple):
    title: str
    caption: str
    draw: Callable[[Result], Chart]


def plots_of(result: Result) -> dict[str, Plot]:
    """By name, in the order of the report."""
    if result.kind in ("tuning", "study"):
        return _score_plots(result)
    own = _stability_plots(result) if result.kind == "stability" else {}
    return own | _importance_plots(result) | _sample_plots(result)


def draw(result: Result, name: str | None = None) -> Chart:
    plots = plots_of(result)
    plot = plots.get(next(iter(plots), "") if name is None else name)
    if plot is None:
        raise InputError(
            f"This result has no plot {name!r}. It has {listing(list(plots), 20) or 'none'}.", "unknown_plot"
        )
    with house_style():
        chart = plot.draw(result)
        find_fonts(chart)
    return chart


def _importance_plots(result: Result) -> dict[str, Plot]:
    method = result.run.spec["method"]["name"]
    plots = {}
    if method == "backward_elimination":
        plots["elimination"] = Plot(
            "Error as variables are dropped",
            "The chosen set is the smallest whose error is under the limit: one standard error above "
            "the least. These errors are too low, since the same samples chose the variables.",
            importance_plots.elimination,
        )
    if method == "boruta":
        plots["boxes"] = Plot(
            "Importance over Boruta's rounds",
            "The variables that stayed in longest, beside the shadows (shuffled copies). A box holds "
            "the middle half of the rounds, and its whiskers all of them.",
            importance_plots.boxes,
        )
        plots["history"] = Plot(
            "Round by round",
            "A line is one of the variables that stayed in longest, and ends when it is rejected. "
            "Importances rise as rivals drop out.",
            importance_plots.history,
        )
    if method == "altmann":
        plots["spectrum"] = Plot(
            "The importance spectrum",
            "The largest importances in order, against the same ranks in forests grown on permuted outcomes. "
            "Dots above the band show that there is a signal; each variable has its own test.",
            importance_plots.spectrum,
        )
    elif result.run.variables.used > importance_plots.MOST_NAMED or "null" in result.figures:
        plots["importance"] = Plot(
            "Importance against chance" if method in _IMPORTANCE_CAPTIONS else "Importance by rank",
            f"The variables from most to least important. {_IMPORTANCE_CAPTIONS.get(method, '')}".strip(),
            importance_plots.importance,
        )
    if method != "boruta":
        plots["leading"] = Plot(
            "The most important variables",
            "Importance is how much the forest gains from a variable. Correlated variables can share "
            "that gain.",
            importance_plots.leading,
        )
    return plots


def _sample_plots(result: Result) -> dict[str, Plot]:
    task, shown = result.run.spec["task"], len(result.figures["shown_outcome"])
    used = result.run.samples.used
    subset = f" It shows {shown:,} of the {used:,} samples." if shown < used else ""
    caution = "These variables were picked for standing out, so new samples will show less."
    if not result.selected and result.run.spec["method"]["name"] != "ranking":
        caution = "None is selected: the best of many variables can look like this by chance alone."
    categories = {bool(variable.levels) for variable in sample_plots.panel_variables(result)}
    legend = " ".join(_PANEL_CAPTIONS[task][is_category] for is_category in sorted(categories))
    if len(result.figures["classes"]) > sample_plots.MOST_CLASSES:
        legend += " Only the largest classes have a row."
    plots = {
        "top_variables": Plot(
            f"The leading variables {'by class' if task == 'classification' else 'against the outcome'}",
            f"{legend} {caution}{subset}",
            sample_plots.top_variables,
        )
    }
    count = len(heat_map.mapped_variables(result))
    if count > 1:
        which = f"{count:,} of the {len(result.selected):,}" if count < len(result.selected) else "the"
        order = "by class" if task == "classification" else "in the order of the outcome"
        plots["heat_map"] = Plot(
            "The selected variables in each sample",
            f"Rows are {which} selected variables, clustered by average linkage, and columns are the "
            f"samples, {order}. Missing values are grey.{subset}",
            heat_map.heat_map,
        )
    return plots


def _stability_plots(result: Result) -> dict[str, Plot]:
    plots = {}
    if result.selected or (result.table["frequency"] > 0).any():
        plots["frequency"] = Plot(
            "How often each variable is selected",
            "A variable that is selected in most subsamples does not hang on a few samples. Subsamples are "
            "smaller, so they select less.",
            stability_plots.frequency,
        )
    if result.holdout_error is not None:
        plots["errors"] = Plot(
            "How well the selected variables predict",
            "Believe the first bar: its samples played no part in choosing the variables. The line is one "
            "standard error each way.",
            stability_plots.errors,
        )
    return plots


def _score_plots(result: Result) -> dict[str, Plot]:
    summary, plots = result.summary, {}
    bars = "Lines reach one standard error each way."
    if summary.get("variables"):
        plots["importances"] = Plot("Mean importance of each variable", bars, score_plots.importances)
    finds = any(row["sensitivity"] is not None for row in result.scores)
    if finds and (result.kind == "tuning" or result.run.spec["crossed"] or not summary["fields"]):
        plots["settings"] = Plot(
            "The settings compared",
            f"A good setting has a high sensitivity and a low false discovery rate. {bars}",
            score_plots.settings,
        )
    for field in summary["fields"]:
        if any(row["varied"] == field and row["fdr"] is not None for row in result.scores):
            plots[field] = Plot(
                f"The effect of {field}",
                f"The other settings stay at the baseline. {bars}",
                partial(score_plots.hyperparameter, field=field),
            )
    if finds:
        plots["effect_sizes"] = Plot(
            "Sensitivity by effect size",
            "The share of the true variables of each size that is selected.",
            score_plots.effect_sizes,
        )
    return plots
