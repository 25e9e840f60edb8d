"""A study in words and tables."""

from rfselect.report.content import Heading, Overview, ReportTable
from rfselect.report.text.scores import MOST_COMPARED, most_replicates, scores_table, series, titled_rows
from rfselect.result import Result
from rfselect.wording import (
    METHOD_NAMES,
    as_typed,
    counted,
    joined,
    number,
    percent,
    sentence_case,
    with_error,
)

_DESIGNS = {
    "study_1": "simulation study 1 of Fouodo et al. 2023",
    "study_2": "simulation study 2 of Fouodo et al. 2023",
    "type_bias": "the design of Strobl et al. 2007 with variables of different types",
    "z_score": "a design after Strobl and Zeileis 2008",
    "correlation": "the design of Strobl et al. 2008 with correlated variables",
}


def overview(result: Result) -> Overview:
    summary, methods = result.summary, series(result)
    replicates = most_replicates(result)
    facts = {
        "Design": sentence_case(_DESIGNS[summary["design"]]),
        "Each replicate": f"{summary['samples']:,} samples, {counted(summary['n_variables'], 'variable')}, "
        f"{summary['true_variables']:,} of them true",
        "Replicates": f"{replicates:,}",
        "Varied": joined(summary["fields"]) or "nothing",
    }
    found = [(name, rows[0]) for name, rows in methods.items() if rows[0]["sensitivity"] is not None]
    headline = f"The study compares {joined(list(methods))} on {replicates:,} simulated data sets."
    meaning = (
        "The true variables are known, since the data are simulated. Every setting saw the same replicates."
    )
    if found:
        first, *others = (f"{name} finds {percent(row['sensitivity'])}" for name, row in found)
        headline = f"At the baseline, {joined([f'{first} of the true variables', *others], 4)}."
        rates = joined([f"{percent(row['fdr'])} for {name}" for name, row in found], 4)
        meaning = f"The false discovery rate there is {rates}. {meaning}"
    tables = [scores_table(result)] if _selects(result) else []
    if summary["variables"]:
        tables.append(_importances(result))
    if summary["optima"]:
        tables.append(_optima(result))
    return Overview(headline, meaning, facts, tables)


def sentences(result: Result) -> list[str]:
    summary = result.summary
    varied = f", varying {joined(summary['fields'])}" if summary["fields"] else ""
    empty = ["A replicate in which nothing was selected counts as having no false discovery."]
    return [
        f"We simulated {counted(most_replicates(result), 'data set')} of "
        f"{summary['samples']:,} samples and {counted(summary['n_variables'], 'variable')} following "
        f"{_DESIGNS[summary['design']]}.",
        f"On each, we used {joined(list(series(result)))} with random forests (Breiman 2001){varied}.",
        "Scores are means over the replicates.",
        *(empty if _selects(result) else []),
    ]


def _selects(result: Result) -> bool:
    return any(row["fdr"] is not None for row in result.scores)


def _importances(result: Result) -> ReportTable:
    names = result.summary["variables"]
    columns = [
        Heading(
            title, [with_error(row[f"importance_{name}"], row[f"importance_{name}_se"]) for name in names]
        )
        for title, row in titled_rows(result)[:MOST_COMPARED]
    ]
    columns.insert(0, Heading("Variable", names, numeric=False))
    return ReportTable("Mean importances", "± is a standard error.", columns, len(names))


def _optima(result: Result) -> ReportTable:
    rows = result.summary["optima"]

    def best(measure: str) -> list[Heading]:
        heading, values = "FDR" if measure == "fdr" else measure, []
        for row in rows:
            change = f" ({row[f'{measure}_difference']:+.3g})" if row[f"{measure}_difference"] else ""
            values.append("" if row[measure] is None else as_typed(row[f"best_for_{measure}"]) + change)
        scores = [number(row[measure]) for row in rows]
        return [Heading(f"Best for {heading}", values), Heading(f"Its {heading}", scores)]

    columns = [
        Heading("Method", [METHOD_NAMES[row["method"]] for row in rows], numeric=False),
        Heading("Hyperparameter", [row["field"] for row in rows], numeric=False),
        Heading("Baseline", [as_typed(row["baseline"]) for row in rows]),
        *best("sensitivity"),
        *best("fdr"),
    ]
    note = (
        "In brackets, the difference from the baseline. The best of several noisy scores flatters a little."
    )
    return ReportTable("The best value of each hyperparameter", note, columns, len(rows))
