"""The tables of a selection's variables."""

from typing import Any

import numpy as np

from rfselect.report.content import MOST_ROWS, Heading, ReportTable
from rfselect.report.text.facts import ranked_rows
from rfselect.result import Result
from rfselect.wording import number, quoted, shortened

_RUNNERS_UP, _MOST_RANKED = 10, 100


def variables_table(result: Result) -> ReportTable:
    order, count = ranked_rows(result), len(result.selected)
    chosen, decides = result.table["selected"][order], result.run.spec["method"]["name"] != "ranking"
    others = order[~chosen]
    undecided = result.table["decision"][others] == "tentative"
    rejected = others[~undecided][: _RUNNERS_UP if decides else _MOST_RANKED]
    rows = np.concatenate([order[chosen], others[undecided], rejected])[:MOST_ROWS]
    table = {name: values[rows].tolist() for name, values in result.table.items()}

    def whole(name: str) -> list[str]:
        return [f"{value:,.0f}" if value == value else "" for value in table.get(name, [])]

    def probability(name: str) -> list[str]:
        # Vita's 0 means that no null value reached the importance.
        if name == "p_value" and "null_size" in result.summary:
            return [number(p) if p else f"< {number(1 / result.summary['null_size'])}" for p in table[name]]
        return [number(p) if p else "≈ 0" for p in table[name]]

    adjusted = result.run.spec["method"].get("adjust") != "none"
    words = {"confirmed": "yes", "tentative": "undecided", "rejected": "no", None: ""}
    columns = [
        Heading("Rank", whole("rank")),
        Heading("Variable", list(map(shortened, table["name"])), numeric=False),
        Heading("Selected", [words[decision] for decision in table["decision"]], numeric=False),
        Heading("Importance", list(map(number, table["importance"]))),
        Heading("p", [] if adjusted and "frequency" in table else probability("p_value"), brief=not adjusted),
        Heading("q", probability("q_value") if adjusted else []),
        Heading("Hits", whole("hits")),
        Heading("Frequency", [f"{share:.0%}" for share in table.get("frequency", [])]),
        Heading(
            "Effect", [f"{value:+.2f}" if value == value else "" for value in table["effect"]], brief=False
        ),
        Heading("Direction", _directions(result, table), numeric=False),
        Heading("Cluster", whole("cluster"), brief=False),
    ]
    title = "Selected variables" if count else "The variables that came closest" if decides else "Ranking"
    muted = {at for at, selected in enumerate(table["selected"]) if count and not selected}
    return ReportTable(title, _note(result, columns), columns, count or len(order), muted)


def _directions(result: Result, table: dict[str, list[Any]]) -> list[str]:
    if "marks" in table:
        words = {"up": "higher in", "down": "lower in"}
        pairs = zip(table["direction"], table["marks"], strict=True)
        return [f"{words[way]} {quoted(label, 60)}" if way else "" for way, label in pairs]
    what = "risk" if result.run.spec["task"] == "survival" else "outcome"
    return [
        {"up": f"rises with {what}", "down": f"falls with {what}"}.get(way, "") for way in table["direction"]
    ]


def _note(result: Result, columns: list[Heading]) -> str:
    correlation = "rank-biserial correlation" if "marks" in result.table else "rank correlation"
    meanings = {
        "q": "q is the p-value adjusted for the number of variables.",
        "Hits": "Hits are the rounds in which the variable beat the best shadow.",
        "Frequency": "Frequency is the share of the subsamples in which it was selected.",
        "Effect": (
            f"Effect is the {correlation} with the outcome, from -1 to 1; it plays no part in selection."
        ),
        "Cluster": (
            "Variables in one cluster are strongly correlated with its leader, and may tell one story."
        ),
    }
    notes = [meanings.get(column.heading, "") for column in columns if any(column.cells)]
    shown, total = len(columns[0].cells), len(result.table["name"])
    if shown < total:
        notes.append(f"These are {shown:,} rows of {total:,}; variables.csv holds them all.")
    return " ".join(filter(None, notes))


def conditioning_table(result: Result) -> ReportTable:
    conditioned = result.summary["conditioned_on"]

    def names(entry: dict[str, Any]) -> str:
        more = entry["count"] - len(entry["names"])
        listed = ", ".join(shortened(name, 60) for name in entry["names"])
        return f"{listed} and {more:,} more" if more else listed or "nothing"

    columns = [
        Heading("Variable", list(map(shortened, conditioned)), numeric=False),
        Heading("Conditioned on", list(map(names, conditioned.values())), numeric=False),
    ]
    note = "Each importance is what the variable adds beyond these, which are associated with it."
    return ReportTable("What each variable was conditioned on", note, columns, len(conditioned))
