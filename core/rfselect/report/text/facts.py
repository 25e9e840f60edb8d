"""What the words and plots of several kinds of job read from a result."""

from typing import Any

import numpy as np

from rfselect.arrays import Ints
from rfselect.result import Result, Usage
from rfselect.wording import joined, quoted


def ranked_rows(result: Result) -> Ints:
    """The table's rows from most to least important, without the excluded variables."""
    return np.argsort(result.table["rank"])[: result.run.variables.used]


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
    return {
        "Samples": _used(result.run.samples, class_sizes(result)),
        "Variables": _used(result.run.variables, []),
    }


def _used(usage: Usage, classes: list[str]) -> str:
    notes = [joined(classes, 6)] if classes else []
    if left_out := sum(len(group.names) for group in usage.left_out):
        notes.append(f"{left_out:,} left out")
    return f"{usage.used:,} ({'; '.join(notes)})" if notes else f"{usage.used:,}"
