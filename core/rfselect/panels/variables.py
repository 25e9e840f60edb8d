"""A model's variables, and finding them in new data."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import with_config

from rfselect.arrays import Flags, Floats
from rfselect.data.dataset import Dataset
from rfselect.data.labels import label_key
from rfselect.errors import InputError, Notice, listing, suggestion
from rfselect.panels.linear import terms_of
from rfselect.panels.stored import STRICT
from rfselect.problem.problem import row_keys

_DEVIATIONS, _SHARE_OF_RANGE = 4.0, 0.25
_TELLING_VALUES, _MOST_FINGERPRINTS = 2, 100_000


@with_config(STRICT)
@dataclass(frozen=True)
class Variable:
    name: str
    levels: list[str] | None
    """Of a category, whose values are positions in this list."""
    low: float
    high: float
    """Beyond these, a prepared value is far outside the training samples."""


def fences(values: Floats, has_levels: Flags) -> Floats:
    """Per variable: a quarter of the range beyond its ends, and at least 4 SD from the mean.

    For a skewed variable that is on the logarithmic scale. A category has no value outside its levels.
    """
    terms, centred = terms_of(values, np.zeros(len(values), bool))
    logged, ends = terms.offset > 0, np.array([terms.low, terms.high])
    ends[:, logged] = np.log2(ends[:, logged] + terms.offset[logged])
    margin, reach = _SHARE_OF_RANGE * (ends[1] - ends[0]), _DEVIATIONS * centred.std(axis=1)
    ends = np.array(
        [np.minimum(ends[0] - margin, terms.mean - reach), np.maximum(ends[1] + margin, terms.mean + reach)]
    )
    ends[:, logged] = np.exp2(np.minimum(ends[:, logged], 1000)) - terms.offset[logged]
    return np.where(has_levels, np.array([[0], [2**31]]), ends).T


def has_column(dataset: Dataset, name: str) -> bool:
    return name in dataset.positions or name in dataset.annotations


def require_columns(dataset: Dataset, names: Sequence[str]) -> None:
    if absent := [name for name in names if not has_column(dataset, name)]:
        advice = suggestion(absent[0], set(dataset.names) - set(names))
        if absent[0] in dataset.sample_labels:
            advice = " A row has that name: if samples are in columns, set orientation to samples_in_columns."
        raise InputError(
            f"The model needs {listing(absent, 50)}, which the data lack.{advice}", "missing_variable"
        )


def read_numbers(dataset: Dataset, name: str) -> Floats:
    column = dataset.column(name)
    if column.levels:
        raise InputError(
            f"{name!r} held numbers in training, but here it holds text: {listing(column.levels)}. If that "
            "means missing, name it in the reading option missing.",
            "not_numeric",
        )
    if len(infinite := np.flatnonzero(np.isinf(column.values))):
        raise InputError(
            f"{name!r} is infinite in sample {dataset.sample_labels[infinite[0]]!r}. Correct the value, or "
            "mark it as missing.",
            "infinite_value",
        )
    return column.values


def read_levels(dataset: Dataset, name: str, levels: list[str]) -> tuple[Floats, list[str]]:
    """Positions in `levels`, and the labels that have none. Case counts only if it did in training."""
    codes, labels = dataset.column(name).as_levels()
    exact = {level: at for at, level in enumerate(levels)}
    folded = {label_key(level): at for at, level in enumerate(levels)}
    folded = folded if len(folded) == len(exact) else {}
    positions = [exact.get(label, folded.get(label_key(label), np.nan)) for label in labels]
    new = [label for label, position in zip(labels, positions, strict=True) if position != position]
    return np.array([*positions, np.nan])[codes], new


def read_variables(dataset: Dataset, variables: Sequence[Variable], warnings: list[Notice]) -> Floats:
    """A row per variable."""
    require_columns(dataset, [variable.name for variable in variables])
    values = np.empty((len(variables), dataset.n_samples))
    for own, variable in zip(values, variables, strict=True):
        if variable.levels is None:
            own[:] = read_numbers(dataset, variable.name)
            continue
        own[:], new = read_levels(dataset, variable.name, variable.levels)
        if new:
            detail = (
                f"{variable.name!r} holds {listing(new)}, which the model never saw and takes as missing."
            )
            warnings.append(Notice(code="new_level", detail=detail))
    return values


def fingerprints(values: Floats) -> list[str]:
    """A short hash of each sample's values, by which a validation knows a training sample."""
    return [hashlib.sha256(key).hexdigest()[:12] for key in row_keys(values.T).tolist()]


def telling_fingerprints(values: Floats) -> list[str]:
    """Only of samples with two values that no other has, so that a new sample hardly matches by chance."""
    ordered, alone = np.sort(values, axis=1), np.zeros(values.shape[1], np.int64)
    for own, sorted_own in zip(values, ordered, strict=True):
        alone += (np.searchsorted(sorted_own, own, "right") - np.searchsorted(sorted_own, own) == 1) & (
            own == own
        )
    found = np.array(fingerprints(values))[alone >= _TELLING_VALUES]
    return sorted(found.tolist())[:_MOST_FINGERPRINTS]
