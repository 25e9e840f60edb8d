"""The scores of a tuning or a study: by method, as a table, and as columns for CSV."""

from collections.abc import Container, Mapping, Sequence

import numpy as np

from rfselect import registry
from rfselect.arrays import Arrays
from rfselect.report.content import ReportColumn, ReportTable
from rfselect.studies.documents import Row
from rfselect.wording import (
    as_typed,
    importance_name,
    number,
    sentence_case,
    with_error,
)

MOST_COMPARED = 12
_DEFINITIONS = (
    "The false discovery rate is the share of the selected variables that are noise, sensitivity the share "
    "of the true variables that are selected, and stability the mean Jaccard index between the selections "
    "of two replicates. ± is a standard error."
)


def series(scores: list[Row]) -> dict[str, list[Row]]:
    """The rows of each method. The importance is named only where one method has several."""
    pairs = {(row["method"], row["importance"]) for row in scores}
    plain = len(pairs) == len({method for method, _ in pairs})
    grouped: dict[str, list[Row]] = {}
    for row in scores:
        method, importance = registry.method(row["method"]), importance_name(row["importance"])
        label = method.title
        if not plain:
            label = f"{label}, {importance}" if method.rule.selects else importance
        grouped.setdefault(label, []).append(row)
    return grouped


def titled_rows(scores: list[Row]) -> list[tuple[str, Row]]:
    return [
        (sentence_case(f"{name}, {row['setting']}" if row["varied"] else name), row)
        for name, rows in series(scores).items()
        for row in rows
    ]


def most_replicates(scores: list[Row]) -> int:
    return max(int(row["replicates"]) for row in scores)


def as_columns(rows: Sequence[Mapping[str, object]]) -> Arrays:
    """For CSV, with flags spelled as in the variables table."""

    def cell(value: object) -> object:
        return as_typed(value) if isinstance(value, bool) else value

    return {name: np.array([cell(row[name]) for row in rows], object) for name in (rows[0] if rows else ())}


def scores_table(
    rows: list[Row], before: list[ReportColumn], after: list[ReportColumn], muted: Container[int] = ()
) -> ReportTable:
    """`before` and `after` are the columns on either side of the measures."""

    def measure(name: str) -> list[str]:
        return [with_error(row[name], row[f"{name}_se"]) for row in rows]

    measures = [
        ReportColumn("Selected", [number(row["selected"]) for row in rows], brief=False),
        ReportColumn("FDR", measure("fdr")),
        ReportColumn("Sensitivity", measure("sensitivity")),
        ReportColumn("Stability", measure("jaccard"), brief=False),
    ]
    return ReportTable("Scores", _DEFINITIONS, [*before, *measures, *after], len(rows), muted)
