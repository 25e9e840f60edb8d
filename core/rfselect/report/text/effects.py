"""The columns of effect sizes in a report's table."""

from collections.abc import Callable, Mapping
from typing import Any

from rfselect.report.content import ReportColumn
from rfselect.spec import Analysis
from rfselect.wording import number, quoted

TITLES = {
    "log2_fold_change": "Log2 fold change",
    "difference": "Difference",
    "hazard_ratio": "Hazard ratio",
    "auc": "AUC",
}
"""By their column in the variables table. A plot takes the first that a result has."""
_MOST_PREVALENCES = 3


def compared(spec: Analysis) -> str:
    classes = spec.classes or []
    if len(classes) == 2:
        return f"{quoted(classes[1], 40)} against {quoted(classes[0], 40)}"
    return "the marked class against the rest"


def effect_columns(spec: Analysis, cells: Mapping[str, list[Any]]) -> list[ReportColumn]:
    meanings = {
        "log2_fold_change": f"Fold changes compare geometric means, of {compared(spec)}.",
        "difference": f"The difference of means, of {compared(spec)}, is in the variable's own units: on "
        "log2 values it is the log2 fold change.",
        "hazard_ratio": "A hazard ratio above 1 means that higher values go with a higher risk of the "
        "event. It is per standard deviation or, for two values, of the higher against the lower.",
        "auc": "AUC is the chance that a sample of that class has the higher value.",
    }
    columns = [
        ReportColumn(TITLES[name], _intervals(cells, name), brief=False, meaning=meaning)
        for name, meaning in meanings.items()
        if name in cells
    ]
    if columns:
        caution = "Brackets hold 95% intervals, which do not allow for selection."
        columns[-1] = columns[-1]._replace(meaning=f"{columns[-1].meaning} {caution}")
    shares = [cells.get(f"prevalence_{label}", []) for label in spec.classes or []]
    if 0 < len(shares) <= _MOST_PREVALENCES and any(share < 1 for own in shares for share in own):
        labels = " / ".join(quoted(label, 40) for label in spec.classes or [])
        texts = [
            " / ".join(f"{share:.0%}" for share in own) * (own[0] == own[0])
            for own in zip(*shares, strict=True)
        ]
        meaning = f"Prevalence is the share of samples in which it is seen, for {labels}."
        columns.append(ReportColumn("Prevalence", texts, brief=False, meaning=meaning))
    return columns or [_correlation(spec, cells)]


def _intervals(cells: Mapping[str, list[Any]], name: str) -> list[str]:
    written: Callable[[float], str] = number if name == "difference" else "{:z.2f}".format
    return [
        written(value) + f" ({written(low)} to {written(high)})" * (low == low) if value == value else ""
        for value, low, high in zip(cells[name], cells[f"{name}_low"], cells[f"{name}_high"], strict=True)
    ]


def _correlation(spec: Analysis, cells: Mapping[str, list[Any]]) -> ReportColumn:
    kind = "rank-biserial correlation" if "marks" in cells else "rank correlation"
    other = "the risk of the event" if spec.task == "survival" else "the outcome"
    return ReportColumn(
        "Effect",
        [f"{value:+.2f}" if value == value else "" for value in cells["effect"]],
        brief=False,
        meaning=f"Effect is the {kind} with {other}, from -1 to 1; it plays no part in selection.",
    )
