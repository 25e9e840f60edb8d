"""The tables of a selection's variables."""

from typing import Any

import numpy as np

from rfselect.report.content import MOST_ROWS, ReportColumn, ReportTable
from rfselect.report.text.effects import effect_columns
from rfselect.report.text.facts import ranked_rows, variables_used
from rfselect.result import Conditioning, Pair, Result
from rfselect.spec import Analysis
from rfselect.wording import number, quoted, shortened

_MOST_PAIRS = 50

Cells = dict[str, list[Any]]
"""The rows of the variables table that a report shows, by column."""


def shown_cells(result: Result, runners_up: int) -> Cells:
    """The selected variables, then the undecided, then the best of the others."""
    order = ranked_rows(result)
    chosen = result.table["selected"][order]
    others = order[~chosen]
    undecided = result.table["decision"][others] == "tentative"
    rows = np.concatenate([order[chosen], others[undecided], others[~undecided][:runners_up]])[:MOST_ROWS]
    return {name: values[rows].tolist() for name, values in result.table.items()}


def whole_numbers(values: list[float]) -> list[str]:
    return [f"{value:,.0f}" if value == value else "" for value in values]


def variables_table(
    result: Result, spec: Analysis, title: str, cells: Cells, support: list[ReportColumn]
) -> ReportTable:
    """`support` are the columns that say how firmly each variable is selected."""
    words = {"confirmed": "yes", "tentative": "undecided", "rejected": "no", None: ""}
    columns = [
        ReportColumn("Rank", whole_numbers(cells["rank"])),
        ReportColumn("Variable", list(map(shortened, cells["name"])), numeric=False),
        ReportColumn("Selected", [words[decision] for decision in cells["decision"]], numeric=False),
        ReportColumn("Importance", list(map(number, cells["importance"]))),
        *support,
        *effect_columns(spec, cells),
        ReportColumn("Direction", _directions(spec, cells), numeric=False),
        ReportColumn(
            "Cluster",
            whole_numbers(cells["cluster"]),
            brief=False,
            meaning="Variables in one cluster are strongly correlated with its leader, and may tell one "
            "story.",
        ),
    ]
    count = len(result.selected)
    muted = {at for at, selected in enumerate(cells["selected"]) if count and not selected}
    return ReportTable(title, _note(result, columns), columns, count or variables_used(result), muted)


def _directions(spec: Analysis, cells: Cells) -> list[str]:
    if "marks" in cells:
        words = {"up": "higher in", "down": "lower in"}
        pairs = zip(cells["direction"], cells["marks"], strict=True)
        return [f"{words[way]} {quoted(label, 60)}" if way else "" for way, label in pairs]
    words = {"up": "rises with outcome", "down": "falls with outcome"}
    if spec.task == "survival":
        words = {"up": "higher risk when high", "down": "lower risk when high"}
    return [words.get(way, "") for way in cells["direction"]]


def _note(result: Result, columns: list[ReportColumn]) -> str:
    notes = [column.meaning for column in columns if any(column.cells)]
    shown, total = len(columns[0].cells), len(result.table["name"])
    if shown < total:
        notes.append(f"These are {shown:,} rows of {total:,}; variables.csv holds them all.")
    return " ".join(filter(None, notes))


def conditioning_table(conditioned: dict[str, Conditioning]) -> ReportTable:
    def names(entry: Conditioning) -> str:
        more = entry["count"] - len(entry["names"])
        listed = ", ".join(shortened(name, 60) for name in entry["names"])
        return f"{listed} and {more:,} more" if more else listed or "nothing"

    columns = [
        ReportColumn("Variable", list(map(shortened, conditioned)), numeric=False),
        ReportColumn("Conditioned on", list(map(names, conditioned.values())), numeric=False),
    ]
    note = "Each importance is what the variable adds beyond these, which are associated with it."
    return ReportTable("What each variable was conditioned on", note, columns, len(conditioned))


def pairs_table(pairs: list[Pair]) -> ReportTable:
    shown = pairs[:_MOST_PAIRS]
    columns = [
        ReportColumn("Variable", [shortened(pair.variables[0]) for pair in shown], numeric=False),
        ReportColumn("With", [shortened(pair.variables[1]) for pair in shown], numeric=False),
        ReportColumn("q", [number(pair.q_value) for pair in shown]),
    ]
    note = (
        "Each pair matters beyond the sum of its members' own effects. q allows for all the pairs searched."
    )
    if len(shown) < len(pairs):
        note += f" These are {len(shown)} of {len(pairs):,}; the result lists them all."
    return ReportTable("Pairs that interact", note, columns, len(pairs))
