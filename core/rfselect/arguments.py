"""Python's arguments as a dataset and the fields of an analysis that name its columns."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rfselect.data.dataset import Dataset
from rfselect.data.frames import Inputs, as_inputs
from rfselect.errors import InputError, warn

_LABEL_PER_SAMPLE = ("strata", "groups")
_PER_SAMPLE = (*_LABEL_PER_SAMPLE, "covariates")


def with_data(
    X: Any, y: Any, analysis: Mapping[str, Any], by_position: bool = False
) -> tuple[Dataset, dict[str, Any]]:
    """A series is matched to a frame by its index, unless `by_position`."""
    inputs = as_inputs(X)
    if by_position:
        inputs.index = None
    fields = {name: _plain(name, value) for name, value in analysis.items() if value is not None}
    if y is not None:
        fields["outcome"] = _attach_outcome(inputs, y, fields)
    elif "outcome" not in fields:
        raise InputError("Pass the outcome as y, or name a column of X with outcome=.", "no_outcome")
    for role in _LABEL_PER_SAMPLE:
        if not isinstance(fields.get(role), str | bool | None):
            fields[role] = _attach_labels(inputs, fields[role], role)
    if "covariates" in fields:
        fields["covariates"] = _attach_covariates(inputs, fields["covariates"])
    given, unordered = fields.get("ordered", {}), fields.get("categorical", [])
    if inputs.ordered and isinstance(given, dict) and isinstance(unordered, list):
        roles = [*map(fields.get, ("outcome", *_PER_SAMPLE)), unordered]
        named = {str(name) for each in roles for name in (each if isinstance(each, list) else [each])}
        fields["ordered"] = {name: own for name, own in inputs.ordered.items() if name not in named} | given
    warn(inputs.notices)
    return inputs.dataset, fields


def _attach_labels(inputs: Inputs, given: Any, role: str) -> str | list[str]:
    """`strata` may be several columns: a frame, or a list of names or of series."""
    if role == "strata" and hasattr(given, "columns") and len(given.columns) > 1:
        given = [given[name] for name in given.columns]
    dataset = inputs.dataset
    if role != "strata" or not isinstance(given, list | tuple) or not given:
        return inputs.attach(given, role, are_labels=True)
    if all(isinstance(each, str) for each in given):
        named = all(each in dataset.annotations or each in dataset.positions for each in given)
        if len(given) != dataset.n_samples or (named and len(set(given)) == len(given)):
            return list(given)
    if not any(np.ndim(each) for each in given):
        return inputs.attach(given, role, are_labels=True)
    return [
        each if isinstance(each, str) else inputs.attach(each, f"{role}_{at + 1}", are_labels=True)
        for at, each in enumerate(given)
    ]


def _attach_covariates(inputs: Inputs, given: Any) -> list[Any]:
    """From names, a frame, a series, an array with a column for each, or a dictionary or list of those."""
    if isinstance(given, str):
        return [given]
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return [inputs.attach(values, str(name)) for name, values in given.items()]
    if isinstance(given, np.ndarray) and given.ndim == 2:
        given = list(given.T)
    elif hasattr(given, "tolist") and _names_columns(inputs.dataset, given):
        given = given.tolist()
    is_list = isinstance(given, list | tuple)
    if not is_list or (len(given) == inputs.dataset.n_samples and not _names_columns(inputs.dataset, given)):
        given = [given]
    return [
        inputs.attach(each, str(getattr(each, "name", None) or f"covariate_{at + 1}"))
        if np.ndim(each)
        else each
        for at, each in enumerate(given)
    ]


def _names_columns(dataset: Dataset, given: Any) -> bool:
    named = all(
        isinstance(each, str) and (each in dataset.annotations or each in dataset.positions) for each in given
    )
    return named and len(set(given)) == len(given)


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, Iterator):  # It can be read only once, and both the spec and the request need it.
        return list(value)
    return value.tolist() if hasattr(value, "tolist") and name not in _PER_SAMPLE else value


def _attach_outcome(inputs: Inputs, y: Any, fields: dict[str, Any]) -> str | dict[str, Any]:
    """A returned spec can be passed back with the same `y`, so `outcome` may be there already."""
    given = fields.get("outcome")
    if isinstance(given, str) and given in inputs.dataset.positions:
        raise InputError(f"Pass y or outcome={given!r}, not both.", "contradictory_options")
    pair = _time_and_event(y, fields.get("task") == "survival")
    if pair is None:
        return inputs.attach(y, "y")
    event_value = given.get("event_value") if isinstance(given, dict) else None
    return {
        "time": inputs.attach(pair[0], "time"),
        "event": inputs.attach(pair[1], "event"),
        "event_value": event_value,
    }


def _time_and_event(y: Any, is_survival: bool) -> tuple[Any, Any] | None:
    if isinstance(y, tuple) and len(y) == 2 and np.ndim(y[0]) == 1:
        return y[0], y[1]
    record_fields = getattr(getattr(y, "dtype", None), "names", None) or ()
    names = list(getattr(y, "columns", record_fields))
    if set(names) == {"time", "event"}:
        return y["time"], y["event"]
    # scikit-survival's form: whether the event was seen, then the time, under any two names.
    if len(record_fields) == 2 and y.dtype[0].kind == "b" and y.dtype[1].kind in "fiu":
        return y[names[1]], y[names[0]]
    if is_survival and not names and np.ndim(y) == 2 and np.shape(y)[1] == 2:
        return np.asarray(y)[:, 0], np.asarray(y)[:, 1]
    if len(names) > 1:
        raise InputError(
            "For survival, pass y as (time, event), with columns named time and event, or as "
            "scikit-survival's array of a true/false event and a time.",
            "not_a_column",
        )
    return None
