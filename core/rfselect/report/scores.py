"""Tuning and study jobs in words and tables."""

from typing import Any

import numpy as np

from rfselect.arrays import Arrays
from rfselect.report.content import Column, Overview, Table
from rfselect.report.selection import MOST_ROWS, advice, data_facts
from rfselect.report.wording import (
    METHOD_NAMES,
    counted,
    importance_name,
    joined,
    number,
    percent,
    sentence_case,
    with_error,
)
from rfselect.result import Result

Row = dict[str, Any]

MOST_COMPARED = 12
MEASURES = {"fdr": "False discovery rate", "sensitivity": "Sensitivity", "jaccard": "Stability (Jaccard)"}
_DESIGNS = {
    "study_1": "simulation study 1 of Fouodo et al. 2023",
    "study_2": "simulation study 2 of Fouodo et al. 2023",
    "type_bias": "the design of Strobl et al. 2007 with variables of different types",
    "z_score": "a design after Strobl and Zeileis 2008",
    "correlation": "the design of Strobl et al. 2008 with correlated variables",
}
_TUNING_HEADLINES = {
    "default_kept": "Keep the settings as they are: nothing that was tried does clearly better.",
    "more_sensitive": (
        "Use {setting}: it finds more of the planted effects, and its false discovery rate holds."
    ),
    "default_fails_fdr": "Use {setting}: its false discovery rate holds, and the default's does not.",
    "no_setting_holds": "No setting holds the false discovery rate; {setting} comes closest.",
}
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
        label = METHOD_NAMES[row["method"]] + f", {importance_name(row['importance'])}" * (not plain)
        grouped.setdefault(label.removeprefix("Ranking, " * (not plain)), []).append(row)
    return grouped


def titled_rows(result: Result) -> list[tuple[str, Row]]:
    return [
        (sentence_case(name) + f", {row['setting']}" * bool(row["varied"]), row)
        for name, rows in series(result).items()
        for row in rows
    ]


def selects(result: Result) -> bool:
    return any(row["fdr"] is not None for row in result.scores)


def as_columns(rows: list[Row]) -> Arrays:
    """For CSV, with flags spelled as in the variables table."""

    def cell(value: object) -> object:
        return level(value) if isinstance(value, bool) else value

    return {name: np.array([cell(row[name]) for row in rows], object) for name in (rows[0] if rows else ())}


def level(value: object) -> str:
    """A setting as it is typed."""
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def tuning_overview(result: Result) -> Overview:
    summary = result.summary
    facts = data_facts(result) | {
        "Method": joined(list(series(result))),
        "Target false discovery rate": percent(summary["target_fdr"]),
        "Settings tried": f"{len(result.scores):,}",
        "Planted effects": f"{summary['planted']:,} in each replicate",
    }
    headline = _TUNING_HEADLINES[summary["reason"]].format(setting=_chosen(result))
    meaning = f"Known effects were planted in these data, under a new outcome. {advice(result)}"
    return Overview(headline, meaning.strip(), facts, [_scores(result)])


def study_overview(result: Result) -> Overview:
    summary, methods = result.summary, series(result)
    replicates = max(row["replicates"] for row in result.scores)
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
    makers = ((_scores, selects(result)), (_importances, summary["variables"]), (_optima, summary["optima"]))
    return Overview(headline, meaning, facts, [make(result) for make, applies in makers if applies])


def tuning_sentences(result: Result) -> list[str]:
    summary = result.summary
    return [
        "The forest's hyperparameters affect variable selection (Fouodo et al. 2023), so we tuned "
        f"{joined(summary['fields'])} for {joined(list(series(result)))} by simulation on the study's "
        f"own matrix of {result.run.samples.used:,} samples and "
        f"{counted(result.run.variables.used, 'variable')}.",
        f"In each of up to {counted(max(row['replicates'] for row in result.scores), 'replicate')}, a "
        f"new outcome was drawn and effects were planted in {counted(summary['planted'], 'variable')}, "
        "so the real outcome's association with the variables played no part.",
        f"Of {counted(len(result.scores), 'setting')} we sought the most sensitive whose false "
        f"discovery rate was within {summary['target_fdr']:g}, keeping the default unless the gain was "
        "beyond simulation noise.",
        f"We chose {_chosen(result)}{', although no setting held that rate' * (not summary['fdr_holds'])}.",
    ]


def study_sentences(result: Result) -> list[str]:
    summary = result.summary
    varied = f", varying {joined(summary['fields'])}" * bool(summary["fields"])
    return [
        f"We simulated {counted(max(row['replicates'] for row in result.scores), 'data set')} of "
        f"{summary['samples']:,} samples and {counted(summary['n_variables'], 'variable')} following "
        f"{_DESIGNS[summary['design']]}.",
        f"On each, we used {joined(list(series(result)))} with random forests (Breiman 2001){varied}.",
        "Scores are means over the replicates.",
        *["A replicate in which nothing was selected counts as having no false discovery."] * selects(result),
    ]


def _chosen(result: Result) -> str:
    return "the default" if result.scores[0]["recommended"] else str(result.summary["setting"])


def _scores(result: Result) -> Table:
    labelled = [(name, row) for name, own in series(result).items() for row in own][:MOST_ROWS]
    rows, tuning = [row for _, row in labelled], result.kind == "tuning"

    def measure(name: str) -> list[str]:
        return [with_error(row.get(name), row.get(f"{name}_se")) for row in rows]

    columns = [
        Column("Method", [name * (not tuning) for name, _ in labelled], numeric=False),
        Column("Setting", [row["setting"] for row in rows], numeric=False),
        Column("Replicates", [f"{row['replicates']:,}" * tuning for row in rows], brief=False),
        Column("Selected", [number(row["selected"]) for row in rows], brief=False),
        Column("FDR", measure("fdr")),
        Column("Sensitivity", measure("sensitivity")),
        Column("Stability", measure("jaccard"), brief=False),
        Column("Verdict", [_verdict(row) if tuning else "" for row in rows], numeric=False),
    ]
    return Table(
        "Scores", _DEFINITIONS, columns, len(result.scores), [row.get("dropped", False) for row in rows]
    )


def _importances(result: Result) -> Table:
    names = result.summary["variables"]
    columns = [
        Column(title, [with_error(row[f"importance_{name}"], row[f"importance_{name}_se"]) for name in names])
        for title, row in titled_rows(result)[:MOST_COMPARED]
    ]
    columns.insert(0, Column("Variable", names, numeric=False))
    return Table("Mean importances", "± is a standard error.", columns, len(names), [False] * len(names))


def _verdict(row: Row) -> str:
    if row["recommended"]:
        return "recommended"
    return "dropped early" if row["dropped"] else "FDR holds" if row["fdr_holds"] else "FDR too high"


def _optima(result: Result) -> Table:
    rows = result.summary["optima"]

    def best(measure: str) -> list[Column]:
        heading, values = "FDR" if measure == "fdr" else measure, []
        for row in rows:
            change = f" ({row[f'{measure}_difference']:+.3g})" if row[f"{measure}_difference"] else ""
            values.append("" if row[measure] is None else level(row[f"best_for_{measure}"]) + change)
        scores = [number(row[measure]) for row in rows]
        return [Column(f"Best for {heading}", values), Column(f"Its {heading}", scores)]

    columns = [
        Column("Method", [METHOD_NAMES[row["method"]] for row in rows], numeric=False),
        Column("Hyperparameter", [row["field"] for row in rows], numeric=False),
        Column("Baseline", [level(row["baseline"]) for row in rows]),
        *best("sensitivity"),
        *best("fdr"),
    ]
    note = (
        "In brackets, the difference from the baseline. The best of several noisy scores flatters a little."
    )
    return Table("The best value of each hyperparameter", note, columns, len(rows), [False] * len(rows))
