"""From a method's findings to the result: the document, the variables table and the numbers for plots."""

import json

import numpy as np

from rfselect.arrays import Arrays, Ints
from rfselect.forest.engine import Engine
from rfselect.forest.runtime.records import Array
from rfselect.methods.effects import clusters, effect_columns
from rfselect.methods.findings import Findings, Summary
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.provenance import describe_run
from rfselect.result import Pair, Result, SelectionDocument
from rfselect.spec import Analysis

_FEWEST_SHOWN, _MOST_SHOWN, _MOST_SAMPLES_SHOWN = 12, 200, 500
_MOST_PAIRS_SHOWN = 3


def assemble(
    findings: Findings[Summary], spec: Analysis, engine: Engine, control: Control
) -> Result[SelectionDocument]:
    problem = engine.problem
    order = np.argsort(-findings.importance, kind="stable")
    rank = np.empty(problem.p)
    rank[order] = np.arange(1, problem.p + 1)
    selected = np.zeros(problem.p, bool) if findings.selected is None else findings.selected
    chosen, unknown = order[selected[order]], np.full(problem.p, np.nan)
    decision = np.full(problem.p, None if findings.selected is None else "rejected", object)
    decision[selected] = "confirmed"
    if findings.tentative is not None:
        decision[findings.tentative] = "tentative"
    columns = {
        "importance": findings.importance,
        "rank": rank,
        "selected": selected,
        "decision": decision,
        "p_value": unknown if findings.p_value is None else findings.p_value,
        "q_value": unknown if findings.q_value is None else findings.q_value,
        **findings.columns,
        **effect_columns(problem, engine.columns, spec.classes[0] if spec.classes else None, control),
        "cluster": clusters(engine.columns, chosen),
    }
    rows = problem.table_rows
    table = {"name": np.array(problem.predictors.candidates.names, object)[problem.predictors.listed]}
    table |= {name: _spread(values, rows, len(table["name"])) for name, values in columns.items()}
    table["decision"][np.isnan(table["rank"])] = "excluded"
    shown_count = min(max(len(chosen), _FEWEST_SHOWN), _MOST_SHOWN)
    shown = np.concatenate([chosen, order[~selected[order]]])[:shown_count]
    figures = findings.figures | _shown_values(problem, spec, shown) | {"shown_rows": rows[shown]}
    if "history_rows" in figures:
        figures["history_rows"] = rows[figures["history_rows"]]
    if findings.pairs:
        leading = np.array(list(findings.pairs)[:_MOST_PAIRS_SHOWN]).ravel()
        own = _shown_values(problem, spec, leading)
        figures |= {"pair_values": own["shown_values"], "pair_levels": own["shown_levels"]}
    if spec.groups:
        findings.summary["within_subjects"] = problem.design.within_subjects
    document = SelectionDocument(
        kind="selection",
        selected=table["name"][rows[chosen]].tolist(),
        warnings=findings.warnings,
        summary=findings.summary,
        pairs=[
            Pair(variables=[problem.names[at] for at in pair], q_value=q_value)
            for pair, q_value in findings.pairs.items()
        ],
        run=describe_run(spec, control, problem),
    )
    return Result(document, table, figures)


def _spread(values: Array, rows: Ints, length: int) -> Array:
    """Into table order, with null in the rows of excluded variables."""
    column = np.full(length, {"f": np.nan, "b": False, "O": None}[values.dtype.kind], values.dtype)
    column[rows] = values
    return column


def _shown_values(problem: Problem, spec: Analysis, shown: Ints) -> Arrays:
    """The leading variables' values and the outcome, as given and not as adjusted."""
    y = problem.outcome.y
    if problem.outcome.task == "regression":
        y = problem.dataset.column(str(spec.outcome)).values[problem.rows]
    spaced = np.linspace(0, problem.n - 1, min(problem.n, _MOST_SAMPLES_SHOWN)).round().astype(np.int64)
    samples = np.argsort(y, kind="stable")[spaced]
    predictors, columns = problem.predictors, problem.columns[shown]
    return {
        "shown_values": predictors.candidates.read(columns, problem.rows[samples]),
        "shown_categorical": predictors.categorical[columns],
        "shown_levels": np.array(json.dumps([list(predictors.levels.get(at, [])) for at in columns])),
        "shown_outcome": y[samples],
        "shown_event": problem.outcome.event[samples],
        "classes": np.array(problem.outcome.classes, np.str_),
        "class_sizes": problem.outcome.class_sizes if problem.outcome.classes else np.zeros(0, np.int64),
    }
