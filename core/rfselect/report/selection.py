"""A selection in words and tables."""

from typing import Any

import numpy as np

from rfselect.data.dataset import Ints
from rfselect.report.content import Column, Overview, Table
from rfselect.report.wording import (
    METHOD_NAMES,
    counted,
    importance_name,
    joined,
    number,
    percent,
    quoted,
    sentence_case,
    shortened,
)
from rfselect.result import Result

MOST_ROWS = 1000
_RUNNERS_UP = 10
_NOT_DISPROVED = "It does not prove that none is related: a weak effect can take more samples to show."


def overview(result: Result) -> Overview:
    tables = [_variables(result), *([_conditioning(result)] if "conditioned_on" in result.summary else [])]
    leaders = joined([quoted(shortened(name, 60)) for name in result.selected[:3]])
    lead = {0: "", 1: "It is {}. ", 2: "They are {}. ", 3: "They are {}. "}.get(
        len(result.selected), "{} lead. "
    )
    return Overview(
        _headline(result),
        lead.format(leaders) + _meaning(result),
        data_facts(result) | _facts(result),
        tables,
    )


def ranked_rows(result: Result) -> Ints:
    """The table's rows from most to least important, without the excluded variables."""
    return np.argsort(result.table["rank"])[: result.run.variables.used]


def importance_label(result: Result) -> str:
    if result.run.spec["method"]["name"] == "calibrated":
        return "Importance (SD above the shadows)"
    return sentence_case(importance_name(result.run.spec["importance"]["name"]))


def outcome_name(spec: dict[str, Any]) -> str:
    outcome = spec["outcome"]
    return quoted(outcome) if isinstance(outcome, str) else f"survival ({quoted(outcome['time'])})"


def class_sizes(result: Result) -> list[str]:
    classes, sizes = (result.figures.get(name, np.zeros(0)).tolist() for name in ("classes", "class_sizes"))
    return [f"{size:,} in {quoted(label)}" for label, size in zip(classes, sizes, strict=True)]


def advice(result: Result) -> str:
    """That of a tuning or stability job, unless one of its warnings already gives it."""
    text: str = result.summary["advice"]
    return "" if any(notice.detail == text for notice in result.warnings) else text


def data_facts(result: Result) -> dict[str, str]:
    def used(usage: Any, parts: list[str]) -> str:
        left_out = sum(len(group.names) for group in usage.left_out)
        notes = [joined(parts, 6), f"{left_out:,} left out" * bool(left_out)]
        return f"{usage.used:,}" + f" ({'; '.join(filter(None, notes))})" * any(notes)

    return {
        "Samples": used(result.run.samples, class_sizes(result)),
        "Variables": used(result.run.variables, []),
    }


def _headline(result: Result) -> str:
    method, count = result.run.spec["method"]["name"], len(result.selected)
    variables, outcome = counted(result.run.variables.used, "variable"), outcome_name(result.run.spec)
    if method == "ranking":
        first = result.table["name"][ranked_rows(result)[0]]
        return f"{quoted(first)} ranks first of {variables} in importance for {outcome}."
    if count == 0:
        return f"Among {variables}, none shows a relation to {outcome} beyond chance."
    if method == "calibrated":
        return f"{count:,} of {variables} {'is' if count == 1 else 'are'} related to {outcome}."
    aim = "enough to predict" if method == "backward_elimination" else "related to"
    return f"{METHOD_NAMES[method]} selects {count:,} of {variables} as {aim} {outcome}."


def _meaning(result: Result) -> str:
    method = result.run.spec["method"]
    name, level = method["name"], percent(method.get("alpha", 0))
    if name == "ranking":
        return "A ranking tests nothing and selects nothing: even in pure noise, some variable comes first."
    if name == "backward_elimination":
        return (
            "This is the smallest set that predicts about as well as any that was tried. It is no test: "
            "related variables that add nothing new are dropped, and even pure noise yields a set."
        )
    if not result.selected:
        return (
            f"That is a finding: in these {result.run.samples.used:,} samples, no importance is high enough "
            f"to pass at the {level} level. {_NOT_DISPROVED}"
        )
    if name == "calibrated":
        return (
            f"The false discovery rate is set to {level}: on average, at most that share of such a list "
            "is there by chance. A relation need not be a cause."
        )
    if name == "boruta":
        return (
            "Each beat the best shuffled copy of any variable in significantly more than half of the rounds. "
            "Boruta does not control the false discovery rate, and can confirm variables in pure noise."
        )
    if method["adjust"] == "none":
        return f"Each has a p-value within {level}, not adjusted for the number of variables tested."
    aim = f"The p-values are adjusted for a false discovery rate of {level}."
    return aim + " Vita can exceed that rate, most of all when few variables are selected." * bool(
        name == "vita"
    )


def _facts(result: Result) -> dict[str, str]:
    spec, summary = result.run.spec, result.summary
    facts = {
        "Method": f"{METHOD_NAMES[spec['method']['name']]}, {importance_name(spec['importance']['name'])}"
    }
    if "rounds" in summary:
        facts["Rounds"] = f"{summary['rounds']:,}, leaving {summary['tentative']:,} undecided"
    if "signal_p_value" in summary:
        facts["Any signal at all"] = f"p = {summary['signal_p_value']:g} (0.05 is the least possible)"
    if summary.get("oob_r_squared") is not None:
        facts["Out-of-bag R²"] = f"{number(summary['oob_r_squared'])}, with all variables"
    elif summary.get("oob_c_index") is not None:
        facts["Out-of-bag C index"] = f"{number(summary['oob_c_index'])}, with all variables"
    elif summary.get("oob_error") is not None:
        facts["Out-of-bag error"] = f"{percent(summary['oob_error'])}, with all variables"
    return facts


def _variables(result: Result) -> Table:
    order, count = ranked_rows(result), len(result.selected)
    chosen, decides = result.table["selected"][order], result.run.spec["method"]["name"] != "ranking"
    others = order[~chosen]
    undecided = result.table["decision"][others] == "tentative"
    rejected = others[~undecided][: _RUNNERS_UP if decides else 100]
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
        Column("Rank", whole("rank")),
        Column("Variable", list(map(shortened, table["name"])), numeric=False),
        Column("Selected", [words[decision] for decision in table["decision"]], numeric=False),
        Column("Importance", list(map(number, table["importance"]))),
        Column("p", [] if adjusted and "frequency" in table else probability("p_value"), brief=not adjusted),
        Column("q", probability("q_value") if adjusted else []),
        Column("Hits", whole("hits")),
        Column("Frequency", [f"{share:.0%}" for share in table.get("frequency", [])]),
        Column(
            "Effect", [f"{value:+.2f}" if value == value else "" for value in table["effect"]], brief=False
        ),
        Column("Direction", _directions(result, table), numeric=False),
        Column("Cluster", whole("cluster"), brief=False),
    ]
    title = "Selected variables" if count else "The variables that came closest" if decides else "Ranking"
    muted = [decides and count > 0 and not selected for selected in table["selected"]]
    return Table(title, _note(result, columns), columns, count or len(order), muted)


def _directions(result: Result, table: dict[str, list[Any]]) -> list[str]:
    if "marks" in table:
        words = {"up": "higher in", "down": "lower in"}
        pairs = zip(table["direction"], table["marks"], strict=True)
        return [f"{words[way]} {quoted(shortened(label, 60))}" if way else "" for way, label in pairs]
    what = "risk" if result.run.spec["task"] == "survival" else "outcome"
    return [
        {"up": f"rises with {what}", "down": f"falls with {what}"}.get(way, "") for way in table["direction"]
    ]


def _note(result: Result, columns: list[Column]) -> str:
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
    shown = len(columns[0].cells)
    whole = f"These are {shown:,} rows of {len(result.table['name']):,}; variables.csv holds them all."
    return " ".join(filter(None, [*notes, whole * (shown < len(result.table["name"]))]))


def _conditioning(result: Result) -> Table:
    conditioned = result.summary["conditioned_on"]

    def names(entry: dict[str, Any]) -> str:
        more = entry["count"] - len(entry["names"])
        return ", ".join(shortened(name, 60) for name in entry["names"]) + f" and {more:,} more" * bool(more)

    columns = [
        Column("Variable", list(map(shortened, conditioned)), numeric=False),
        Column(
            "Conditioned on", [names(entry) or "nothing" for entry in conditioned.values()], numeric=False
        ),
    ]
    note = "Each importance is what the variable adds beyond these, which are associated with it."
    return Table(
        "What each variable was conditioned on", note, columns, len(conditioned), [False] * len(conditioned)
    )
