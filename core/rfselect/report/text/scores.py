"""The scores of a tuning or a study: by method, as a table, and as columns for CSV."""

import numpy as np

from rfselect.arrays import Arrays
from rfselect.report.content import MOST_ROWS, Heading, ReportTable
from rfselect.result import Result, Row
from rfselect.wording import (
    METHOD_NAMES,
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


def series(result: Result) -> dict[str, list[Row]]:
    """The rows of each method. The importance is named only where one method has several."""
    pairs = {(row["method"], row["importance"]) for row in result.scores}
    plain = len(pairs) == len({method for method, _ in pairs})
    grouped: dict[str, list[Row]] = {}
    for row in result.scores:
        label, importance = METHOD_NAMES[row["method"]], importance_name(row["importance"])
        if not plain:
            label = importance if row["method"] == "ranking" else f"{label}, {importance}"
        grouped.setdefault(label, []).append(row)
    return grouped


def titled_rows(result: Result) -> list[tuple[str, Row]]:
    return [
        (sentence_case(f"{name}, {row['setting']}" if row["varied"] else name), row)
        for name, rows in series(result).items()
        for row in rows
    ]


def most_replicates(result: Result) -> int:
    return max(int(row["replicates"]) for row in result.scores)


def as_columns(rows: list[Row]) -> Arrays:
    """For CSV, with flags spelled as in the variables table."""

    def cell(value: object) -> object:
        return as_typed(value) if isinstance(value, bool) else value

    return {name: np.array([cell(row[name]) for row in rows], object) for name in (rows[0] if rows else ())}


def scores_table(result: Result) -> ReportTable:
    labelled = [(name, row) for name, own in series(result).items() for row in own][:MOST_ROWS]
    rows, tuning = [row for _, row in labelled], result.kind == "tuning"

    def measure(name: str) -> list[str]:
        return [with_error(row.get(name), row.get(f"{name}_se")) for row in rows]

    columns = [
        Heading("Method", [] if tuning else [name for name, _ in labelled], numeric=False),
        Heading("Setting", [row["setting"] for row in rows], numeric=False),
        Heading("Replicates", [f"{row['replicates']:,}" for row in rows] if tuning else [], brief=False),
        Heading("Selected", [number(row["selected"]) for row in rows], brief=False),
        Heading("FDR", measure("fdr")),
        Heading("Sensitivity", measure("sensitivity")),
        Heading("Stability", measure("jaccard"), brief=False),
        Heading("Verdict", list(map(_verdict, rows)) if tuning else [], numeric=False),
    ]
    dropped = {at for at, row in enumerate(rows) if row.get("dropped")}
    return ReportTable("Scores", _DEFINITIONS, columns, len(result.scores), dropped)


def _verdict(row: Row) -> str:
    if row["recommended"]:
        return "recommended"
    return "dropped early" if row["dropped"] else "FDR holds" if row["fdr_holds"] else "FDR too high"
