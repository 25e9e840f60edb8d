"""Arrays and data frames as a `Dataset`."""

import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rfselect.data.dataset import Column, Dataset, Floats, number_label
from rfselect.errors import InputError, listing

_NUMERIC_KINDS = "fiu"


@dataclass
class Table:
    """A dataset being put together from Python objects, with what their types say about the analysis."""

    dataset: Dataset
    index: Any = None
    ordered: dict[str, list[str]] = field(default_factory=dict)

    def attach(self, values: Any, role: str) -> str:
        """Add a value per sample as an annotation. Returns its name, which no variable has."""
        if _is_pandas(values, "Series") and self.index is not None:
            values = _aligned(values, self.index, role)
        name = role
        while name in self.dataset.positions or name in self.dataset.annotations:
            name += "_"
        column = _column(values, role)
        if len(column.values) != self.dataset.n_samples:
            raise InputError(
                f"{role} has {len(column.values):,} values, but X has {self.dataset.n_samples:,} rows.",
                "length_mismatch",
            )
        self.dataset = replace(self.dataset, annotations={**self.dataset.annotations, name: column})
        return name


def as_table(data: Any) -> Table:
    if isinstance(data, Dataset):
        return Table(data)
    if _is_pandas(data, "DataFrame"):
        return _from_frame(data)
    try:
        dense = data.toarray() if hasattr(data, "toarray") else data
        values = np.ma.filled(
            np.asanyarray(dense).astype(np.float64, casting=_casting(dense), copy=False), np.nan
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers, or be a data frame: {error}", "not_numeric") from error
    if values.ndim != 2:
        raise InputError(
            f"X must be a table of samples by variables, but its shape is {values.shape}.", "not_a_table"
        )
    return Table(Dataset([f"x{index}" for index in range(values.shape[1])], np.asarray(values)))


def _casting(values: Any) -> Any:
    return "safe" if np.iscomplexobj(values) else "unsafe"


def _is_pandas(value: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _from_frame(frame: Any) -> Table:
    names = [str(name) for name in frame.columns.tolist()]
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"Column names must differ, but {listing(repeated)} is repeated.", "duplicate_names")
    numeric = np.array([dtype.kind in _NUMERIC_KINDS for dtype in frame.dtypes.tolist()], bool)
    levels, ordered = {}, {}
    if numeric.all():
        values = frame.to_numpy(np.float64, na_value=np.nan)
    else:
        values = np.empty(frame.shape, order="F")
        values[:, numeric] = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    for position in np.flatnonzero(~numeric):
        name, series = names[position], frame.iloc[:, position]
        column = _column(series, name)
        values[:, position] = column.values
        if column.levels is not None:
            levels[name] = column.levels
        if getattr(series.dtype, "ordered", False):
            ordered[name] = [_label(level) for level in series.dtype.categories]
    ids = None if _is_pandas(frame.index, "RangeIndex") else [str(label) for label in frame.index]
    return Table(Dataset(names, values, levels, sample_ids=ids), frame.index, ordered)


def _aligned(series: Any, index: Any, role: str) -> Any:
    """A series whose labels are the frame's in another order is matched by label, never by position."""
    unlabelled = _is_pandas(series.index, "RangeIndex") or _is_pandas(index, "RangeIndex")
    same_labels = series.index.is_unique and index.isin(series.index).all()
    if series.index.equals(index) or (unlabelled and not same_labels):
        return series
    # Row numbers in another order could be meant either way.
    if unlabelled or not same_labels:
        raise InputError(
            f"The index of {role} does not match that of X. Align them, or pass an array.", "index_mismatch"
        )
    return series.reindex(index)


def _label(value: Any) -> str:
    return number_label(value) if isinstance(value, float) else str(value)


def _column(values: Any, name: str) -> Column:
    """Numbers stay numbers. Anything else, a pandas categorical too, becomes text with sorted levels."""
    declared = str(getattr(values, "dtype", "")) == "category"
    array = np.asarray(values, object if declared or isinstance(values, list | tuple) else None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name} must have one value per sample, but its shape is {array.shape}.", "not_a_column"
        )
    if array.dtype.kind in _NUMERIC_KINDS:
        return Column(array.astype(np.float64))
    if array.dtype.kind in "cmM":
        raise InputError(
            f"{name!r} holds {array.dtype} values. Convert them to real numbers, or drop it.", "not_numeric"
        )
    cells = array.tolist()
    known = np.array([not _is_missing(cell) for cell in cells], bool)
    present = [cell for cell, is_known in zip(cells, known, strict=True) if is_known]
    result: Floats = np.full(len(cells), np.nan)
    numbers = [_number(cell) for cell in present]
    stray = [cell for cell, number in zip(present, numbers, strict=True) if number is None]
    if not declared and not stray:
        result[known] = numbers
        return Column(result)
    if not declared and 2 * len(stray) < len(present) and len(set(numbers)) > 10:
        raise InputError(
            f"{name!r} is mostly numbers but also holds {listing(sorted(set(map(str, stray))))}. Replace "
            "those with numbers or NaN, or make the column a pandas category.",
            "stray_text",
        )
    levels, result[known] = np.unique([_label(cell) for cell in present], return_inverse=True)
    return Column(result, levels.tolist())


def _is_missing(cell: Any) -> bool:
    return cell is None or _is_pandas_na(cell) or bool(cell != cell) or cell == ""


def _is_pandas_na(cell: Any) -> bool:
    return "pandas" in sys.modules and cell is sys.modules["pandas"].NA


def _number(cell: Any) -> float | None:
    try:
        return None if isinstance(cell, bool | np.bool_) else float(cell)
    except (TypeError, ValueError):
        return None
