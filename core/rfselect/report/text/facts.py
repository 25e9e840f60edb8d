"""What the words and plots of several kinds of job read from a result."""

import numpy as np

from rfselect.arrays import Ints
from rfselect.result import Result, Usage
from rfselect.spec import Analysis, Importance
from rfselect.wording import joined, quoted


def samples_used(result: Result) -> int:
    return result.run.samples.used if result.run.samples else 0


def variables_used(result: Result) -> int:
    return result.run.variables.used if result.run.variables else 0


def ranked_rows(result: Result) -> Ints:
    """The table's rows from most to least important, without the excluded variables."""
    return np.argsort(result.table["rank"])[: variables_used(result)]


def outcome_column(spec: Analysis) -> str:
    """For survival, the time."""
    return spec.outcome if isinstance(spec.outcome, str) else spec.outcome.time


def outcome_name(spec: Analysis) -> str:
    name = quoted(outcome_column(spec))
    return name if isinstance(spec.outcome, str) else f"survival ({name})"


def importance_of(spec: Analysis) -> Importance:
    """Of a filled spec."""
    assert spec.importance is not None
    return spec.importance


def class_sizes(result: Result) -> list[str]:
    classes, sizes = (result.figures.get(name, np.zeros(0)).tolist() for name in ("classes", "class_sizes"))
    return [f"{size:,} in {quoted(label)}" for label, size in zip(classes, sizes, strict=True)]


def unless_warned(result: Result, advice: str) -> str:
    """Nothing, if one of the result's warnings already gives this advice."""
    return "" if any(notice.detail == advice for notice in result.warnings) else advice


def data_facts(result: Result) -> dict[str, str]:
    samples, variables = result.run.samples, result.run.variables
    facts = {"Samples": _used(samples, class_sizes(result))} if samples else {}
    return facts | ({"Variables": _used(variables, [])} if variables else {})


def _used(usage: Usage, classes: list[str]) -> str:
    notes = [joined(classes, 6)] if classes else []
    if left_out := sum(len(group.names) for group in usage.left_out):
        notes.append(f"{left_out:,} left out")
    return f"{usage.used:,} ({'; '.join(notes)})" if notes else f"{usage.used:,}"
