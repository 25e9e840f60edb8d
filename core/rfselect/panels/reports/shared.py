"""What the reports of a panel and of a validation say alike."""

from collections.abc import Sequence
from functools import partial

from rfselect.arrays import Arrays
from rfselect.panels.documents import Agreement, Performance
from rfselect.report.content import Plot
from rfselect.wording import number, quoted

METRIC_NAMES = {"auc": "AUC", "r_squared": "R squared", "c_index": "C index"}
METRIC_MEANINGS = {
    "auc": "The AUC is how often a sample of a class scores higher than one outside it; 0.5 is chance.",
    "r_squared": "R squared is the share of the outcome's variance that is predicted; 0 is chance.",
    "c_index": "The C index is how often the riskier of two samples has its event first; 0.5 is chance.",
}
MODEL_NAMES = {"forest": "random forest", "linear": "linear score"}


def interval(found: Performance) -> str:
    return f"{found['low']:z.2f} to {found['high']:z.2f}"


def stated(found: Performance) -> str:
    return f"{METRIC_NAMES[found['metric']]} {found['value']:z.2f} (95% interval {interval(found)})"


def agreement_facts(summary: Agreement) -> dict[str, str]:
    facts = {}
    for point in summary.get("operating_points", []):
        rule = (
            "where likeliest"
            if point["threshold"] is None
            else f"above a probability of {point['threshold']:g}"
        )
        facts[f"Calling {quoted(point['label'], 40)} {rule}"] = (
            f"sensitivity {point['sensitivity']:.0%}, specificity {point['specificity']:.0%}"
        )
    if "root_mean_squared_error" in summary:
        facts["Root mean squared error"] = number(summary["root_mean_squared_error"])
    if "hazard_ratio" in summary:
        facts["Risk score above 0 against the rest"] = f"hazard ratio {number(summary['hazard_ratio'])}"
    return facts


def agreement_plots(
    figures: Arrays, summary: Agreement, classes: Sequence[str], pooled: str
) -> dict[str, Plot]:
    """`pooled` says which predictions they show."""
    from rfselect.panels.reports import plots

    found = {}
    if "roc" in figures:
        labels = [classes[at] for at in figures["curve_classes"]]
        found["roc"] = Plot(
            "ROC curve",
            f"{pooled} The nearer the top left corner, the better; the diagonal is chance. The dots are the "
            "thresholds stated above.",
            partial(plots.roc, figures["roc"], labels, summary["operating_points"]),
        )
        found["calibration"] = Plot(
            "Calibration",
            "Samples are grouped by their predicted probability. On the diagonal, a probability "
            "means what it says. It holds only where the classes are as common as they were in training.",
            partial(plots.calibration, figures["calibration"], labels),
        )
    if "dots" in figures:
        caption = f"{pooled} A perfect prediction lies on the diagonal."
        found["calibration"] = Plot(
            "Predicted against observed", caption, partial(plots.dots, figures["dots"])
        )
    if "survival" in figures:
        caption = f"{pooled} Kaplan-Meier curves of the samples with a risk score above 0, and of the rest."
        found["survival"] = Plot(
            "Survival by predicted risk", caption, partial(plots.survival, figures["survival"])
        )
    return found
