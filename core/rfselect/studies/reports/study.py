"""A study in words and tables."""

from functools import partial

from rfselect import registry
from rfselect.arrays import Arrays
from rfselect.report.content import Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.studies.documents import Optimum, Row, StudyDocument
from rfselect.studies.reports.scores import (
    MOST_COMPARED,
    as_columns,
    most_replicates,
    scores_table,
    series,
    titled_rows,
)
from rfselect.studies.specs import GridValue, Study
from rfselect.wording import (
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


class StudyReport(Report[Study, StudyDocument]):
    def overview(self) -> Overview:
        summary, scores = self.result.document.summary, self.result.document.scores
        methods, replicates = series(scores), most_replicates(scores)
        facts = {
            "Design": sentence_case(_DESIGNS[summary["design"]]),
            "Each replicate": f"{summary['samples']:,} samples, "
            f"{counted(summary['n_variables'], 'variable')}, {summary['true_variables']:,} of them true",
            "Replicates": f"{replicates:,}",
            "Varied": joined(summary["fields"]) or "nothing",
        }
        found = [(name, rows[0]) for name, rows in methods.items() if rows[0]["sensitivity"] is not None]
        headline = f"The study compares {joined(list(methods))} on {replicates:,} simulated data sets."
        meaning = (
            "The true variables are known, since the data are simulated. Every setting saw the same "
            "replicates."
        )
        if found:
            first, *others = (f"{name} finds {percent(row['sensitivity'])}" for name, row in found)
            headline = f"At the baseline, {joined([f'{first} of the true variables', *others], 4)}."
            rates = joined([f"{percent(row['fdr'])} for {name}" for name, row in found], 4)
            meaning = f"The false discovery rate there is {rates}. {meaning}"
        tables = [_scores(scores)] if _selects(scores) else []
        if summary["variables"]:
            tables.append(_importances(scores, summary["variables"]))
        if summary["optima"]:
            tables.append(_optima(summary["optima"]))
        return Overview(headline, meaning, facts, tables)

    def sentences(self) -> list[str]:
        summary, scores = self.result.document.summary, self.result.document.scores
        varied = f", varying {joined(summary['fields'])}" if summary["fields"] else ""
        empty = ["A replicate in which nothing was selected counts as having no false discovery."]
        return [
            f"We simulated {counted(most_replicates(scores), 'data set')} of "
            f"{summary['samples']:,} samples and {counted(summary['n_variables'], 'variable')} following "
            f"{_DESIGNS[summary['design']]}.",
            f"On each, we used {joined(list(series(scores)))} with random forests (Breiman 2001){varied}.",
            "Scores are means over the replicates.",
            *(empty if _selects(scores) else []),
        ]

    def plots(self) -> dict[str, Plot]:
        from rfselect.studies.reports import score_plots

        summary, scores, plots = self.result.document.summary, self.result.document.scores, {}
        if summary["variables"]:
            draw = partial(score_plots.importances, scores, summary["variables"])
            plots["importances"] = Plot("Mean importance of each variable", score_plots.ERROR_BARS, draw)
        if self.spec.crossed or not summary["fields"]:
            plots |= score_plots.compared_settings(titled_rows(scores))
        return plots | score_plots.grid_plots(scores, summary["fields"], summary["effects"])

    def csv_tables(self) -> dict[str, Arrays]:
        scores, optima = self.result.document.scores, self.result.document.summary["optima"]
        return {"scores": as_columns(scores)} | ({"optima": as_columns(optima)} if optima else {})


def _scores(scores: list[Row]) -> ReportTable:
    labelled = [(name, row) for name, own in series(scores).items() for row in own]
    before = [
        ReportColumn("Method", [name for name, _ in labelled], numeric=False),
        ReportColumn("Setting", [row["setting"] for _, row in labelled], numeric=False),
    ]
    return scores_table([row for _, row in labelled], before, [])


def _selects(scores: list[Row]) -> bool:
    return any(row["fdr"] is not None for row in scores)


def _importances(scores: list[Row], names: list[str]) -> ReportTable:
    columns = [
        ReportColumn(
            title, [with_error(row[f"importance_{name}"], row[f"importance_{name}_se"]) for name in names]
        )
        for title, row in titled_rows(scores)[:MOST_COMPARED]
    ]
    columns.insert(0, ReportColumn("Variable", names, numeric=False))
    return ReportTable("Mean importances", "± is a standard error.", columns, len(names))


def _optima(rows: list[Optimum]) -> ReportTable:
    def best(measure: str, found: list[tuple[GridValue | None, float | None, float]]) -> list[ReportColumn]:
        values = [as_typed(value) + (f" ({change:+.3g})" if change else "") for value, change, _ in found]
        scores = [number(score) for *_, score in found]
        return [ReportColumn(f"Best for {measure}", values), ReportColumn(f"Its {measure}", scores)]

    columns = [
        ReportColumn("Method", [registry.method(row["method"]).title for row in rows], numeric=False),
        ReportColumn("Hyperparameter", [row["field"] for row in rows], numeric=False),
        ReportColumn("Baseline", [as_typed(row["baseline"]) for row in rows]),
        *best(
            "sensitivity",
            [
                (row["best_for_sensitivity"], row["sensitivity_difference"], row["sensitivity"])
                for row in rows
            ],
        ),
        *best("FDR", [(row["best_for_fdr"], row["fdr_difference"], row["fdr"]) for row in rows]),
    ]
    note = (
        "In brackets, the difference from the baseline. The best of several noisy scores flatters a little."
    )
    return ReportTable("The best value of each hyperparameter", note, columns, len(rows))
