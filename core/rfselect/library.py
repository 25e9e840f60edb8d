"""Running jobs in this process."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from pydantic import ValidationError

from rfselect.data.dataset import Dataset
from rfselect.data.frames import Inputs, as_inputs
from rfselect.errors import InputError, invalid_spec
from rfselect.jobs import JobSpec, plan_job
from rfselect.parts import Control, run_plan
from rfselect.report.interactive import InteractiveResult
from rfselect.spec import Analysis
from rfselect.threads import available_threads

Progress = Callable[[float], None]


def select(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **analysis: Any
) -> InteractiveResult:
    """Find the variables that are related to the outcome.

    Args:
        X: Samples by variables: an array (its columns are named x0, x1, ...), a data frame or a `Dataset`.
        y: The outcome of each sample. For survival, a pair `(time, event)` or a table with those two columns.
            Leave it out to name a column of `X` with `outcome=`.
        threads: By default all cores. The result does not depend on it.
        progress: Called with the share done. It may raise `Cancelled`.
        **analysis: The fields of `Analysis`, such as `method`, `forest` and `seed`. `strata` and `groups` are
            a value per sample, or the name of a column.

    Raises:
        InputError: If the data or the options cannot be analysed.
    """
    return run_job(Analysis, *with_data(X, y, analysis), threads=threads, progress=progress)


def run_job(
    kind: type[JobSpec],
    dataset: Dataset | None,
    fields: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
) -> InteractiveResult:
    control = new_control(threads, progress)
    try:
        spec = kind.model_validate(fields)
    except ValidationError as error:
        raise invalid_spec(error) from None
    dataset = dataset and dataset.held()
    with ThreadPoolExecutor(1) as beside:
        if dataset is not None and control.threads > 1:
            # The hash cannot be split between threads, but it can be made while they work.
            beside.submit(getattr, dataset, "sha256")
        result = run_plan(plan_job(dataset, spec), control)
    return InteractiveResult(result.document, result.table, result.figures)


def new_control(threads: int | None, progress: Progress | None) -> Control:
    if threads is not None and (not isinstance(threads, int | np.integer) or threads < 1):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}.", "invalid_spec")
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function that takes the share done.", "invalid_spec")
    return Control(int(threads or available_threads()), progress or Control().on_progress)


def with_data(X: Any, y: Any, analysis: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """Python's arguments as a dataset and the fields of an analysis that name its columns."""
    table = as_inputs(X)
    fields = {name: _plain(name, value) for name, value in analysis.items() if value is not None}
    if y is not None:
        fields["outcome"] = _attach_outcome(table, y, fields)
    elif "outcome" not in fields:
        raise InputError("Pass the outcome as y, or name a column of X with outcome=.", "no_outcome")
    for role in ("strata", "groups"):
        if not isinstance(fields.get(role), str | None):
            fields[role] = table.attach(fields[role], role, are_labels=True)
    given, unordered = fields.get("ordered", {}), fields.get("categorical", [])
    if table.ordered and isinstance(given, dict) and isinstance(unordered, list):
        named = {str(name) for name in (*map(fields.get, ("outcome", "strata", "groups")), *unordered)}
        fields["ordered"] = {name: own for name, own in table.ordered.items() if name not in named} | given
    return table.dataset, fields


def _plain(name: str, value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") and name not in ("strata", "groups") else value


def _attach_outcome(table: Inputs, y: Any, fields: dict[str, Any]) -> str | dict[str, Any]:
    """A returned spec can be passed back with the same `y`, so `outcome` may be there already."""
    given = fields.get("outcome")
    if isinstance(given, str) and given in table.dataset.positions:
        raise InputError(f"Pass y or outcome={given!r}, not both.", "contradictory_options")
    pair = _time_and_event(y, fields.get("task") == "survival")
    if pair is None:
        return table.attach(y, "y")
    event_value = given.get("event_value") if isinstance(given, dict) else None
    return {
        "time": table.attach(pair[0], "time"),
        "event": table.attach(pair[1], "event"),
        "event_value": event_value,
    }


def _time_and_event(y: Any, is_survival: bool) -> tuple[Any, Any] | None:
    if isinstance(y, tuple) and len(y) == 2 and np.ndim(y[0]) == 1:
        return y[0], y[1]
    names = list(getattr(y, "columns", getattr(getattr(y, "dtype", None), "names", None) or []))
    if set(names) == {"time", "event"}:
        return y["time"], y["event"]
    if is_survival and not names and np.ndim(y) == 2 and np.shape(y)[1] == 2:
        return np.asarray(y)[:, 0], np.asarray(y)[:, 1]
    if len(names) > 1:
        raise InputError(
            "For survival, pass y as (time, event) or with columns named time and event.", "not_a_column"
        )
    return None
