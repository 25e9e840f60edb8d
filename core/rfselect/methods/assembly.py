"""From a method's findings to the result: the document, the variables table and the numbers for plots."""

import numpy as np

from rfselect.arrays import Ints
from rfselect.forest.engine import Engine
from rfselect.forest.runtime.records import Array
from rfselect.methods.description import balance, design_summary, sample_map
from rfselect.methods.effects import clusters, effect_columns
from rfselect.methods.findings import Findings, Summary
from rfselect.methods.shown import shown_values
from rfselect.parts import Control
from rfselect.problem.display import Display
from rfselect.provenance import describe_run
from rfselect.result import Pair, Result, SelectionDocument, SelectionSummary
from rfselect.spec import Analysis

_FEWEST_SHOWN, _MOST_SHOWN = 12, 200
_MOST_PAIRS_SHOWN = 3


def assemble(
    findings: Findings[Summary], spec: Analysis, engine: Engine, control: Control
) -> Result[SelectionDocument]:
    problem, display = engine.problem, Display(engine.problem)
    order = np.argsort(-findings.importance, kind="stable")
    rank = np.empty(problem.p)
    rank[order] = np.arange(1, problem.p + 1)
    selected = np.zeros(problem.p, bool) if findings.selected is None else findings.selected
    chosen, unknown = order[selected[order]], np.full(problem.p, np.nan)
    decision = np.array([None if findings.selected is None else "rejected", "confirmed"], object)[
        1 * selected
    ]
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
        **effect_columns(display, engine.held, spec.seed or 0, control),
        "cluster": clusters(engine, chosen, control),
    }
    rows = problem.table_rows
    table = {"name": np.array(problem.predictors.candidates.names, object)[problem.predictors.listed]}
    table |= {name: _spread(values, rows, len(table["name"])) for name, values in columns.items()}
    table["decision"][np.isnan(table["rank"])] = "excluded"
    shown_count = min(max(len(chosen), _FEWEST_SHOWN), _MOST_SHOWN)
    shown = np.concatenate([chosen, order[~selected[order]]])[:shown_count]
    figures = (
        findings.figures | shown_values(display, shown) | sample_map(display) | {"shown_rows": rows[shown]}
    )
    if "history_rows" in figures:
        figures["history_rows"] = rows[figures["history_rows"]]
    if findings.pairs:
        leading = np.array(list(findings.pairs)[:_MOST_PAIRS_SHOWN]).ravel()
        own = shown_values(display, leading)
        figures |= {"pair_values": own["shown_values"], "pair_levels": own["shown_levels"]}
    summary: SelectionSummary = findings.summary
    summary.update(design_summary(problem))
    document = SelectionDocument(
        kind="selection",
        selected=table["name"][rows[chosen]].tolist(),
        warnings=findings.warnings,
        summary=findings.summary,
        pairs=[
            Pair(variables=[problem.names[at] for at in pair], q_value=q_value)
            for pair, q_value in findings.pairs.items()
        ],
        balance=balance(problem),
        run=describe_run(spec, control, problem),
    )
    return Result(document, table, figures)


def _spread(values: Array, rows: Ints, length: int) -> Array:
    """Into table order, with null in the rows of excluded variables."""
    column = np.empty(length, values.dtype)
    if len(rows) < length:
        column[:] = {"f": np.nan, "b": False, "O": None}[values.dtype.kind]
    column[rows] = values
    return column
