"""Arrays and data frames as a `Dataset`."""

import sys
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rfselect.data.cells.categories import as_written, number_column, stray_cell
from rfselect.data.cells.lexicon import Lexicon, is_text
from rfselect.data.cells.names import repeated
from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset
from rfselect.data.labels import as_label
from rfselect.data.matrices.base import Cells
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.options import Limits, ReadOptions
from rfselect.errors import InputError, Notice, listing

_NUMERIC_KINDS = "fiu"


@dataclass
class Inputs:
    """A dataset being put together from Python objects, with what their types say about the analysis."""

    dataset: Dataset
    index: Any = None
    """The frame's index, to which series are matched by label. With None they are matched by position."""
    ordered: dict[str, list[str]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def attach(self, values: Any, role: str, are_labels: bool = False) -> str:
        """Add a value per sample as an annotation. Returns its name, which no variable has."""
        if _is_pandas(values, "DataFrame") and values.shape[1] == 1:
            values = values.iloc[:, 0]
        if _is_pandas(values, "Series") and self.index is not None:
            values = self._aligned(values, role)
        name = role
        while name in self.dataset.names or name in self.dataset.annotations:
            name += "_"
        column = _column(values, role, are_labels)
        if len(column.values) != self.dataset.n_samples:
            raise InputError(
                f"{role} has {len(column.values):,} values, but X has {self.dataset.n_samples:,} rows.",
                "length_mismatch",
            )
        self.dataset = replace(self.dataset, annotations={**self.dataset.annotations, name: column})
        return name

    def _aligned(self, series: Any, role: str) -> Any:
        """A series that has the frame's labels in another order is matched by label, as pandas would."""
        index = self.index
        if series.index.equals(index):
            return series
        has_every_label = series.index.is_unique and index.isin(series.index).all()
        if not has_every_label and (_is_default(index) or _is_default(series.index)):
            return series
        # A series on a default index may have been made for the rows as they stand now, or as they once
        # stood. A frame on a default index that lacks some of the series' rows may have been renumbered.
        is_ambiguous = _is_default(series.index) or (_is_default(index) and len(series) != len(index))
        if is_ambiguous or not has_every_label:
            raise InputError(
                f"The index of {role} does not match that of X. Align them, or pass an array.",
                "index_mismatch",
            )
        detail = f"{role} was matched to the rows of X by its index. To match by position, pass an array."
        self.notices.append(Notice(code="matched_by_index", detail=detail))
        return series.reindex(index)


def as_inputs(data: Any) -> Inputs:
    if isinstance(data, Dataset):
        return Inputs(data)
    if _is_pandas(data, "DataFrame"):
        return _from_frame(data)
    try:
        matrix = _as_matrix(data)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must hold real numbers, or be a data frame: {error}", "not_numeric") from error
    if len(matrix.shape) != 2:
        raise InputError(
            f"X must be a table of samples by variables, but its shape is {matrix.shape}.", "not_a_table"
        )
    return Inputs(Dataset([f"x{index}" for index in range(matrix.shape[1])], matrix))


def _as_matrix(data: Any) -> Sparse | Cells:
    """Numbers stay in the type that they come in, and sparse ones stay sparse."""
    if hasattr(data, "tocsr") and data.ndim == 2 and _is_kept(data.dtype):
        return Sparse.of(data)
    array = np.asanyarray(data.toarray() if hasattr(data, "toarray") else data)
    if np.ma.isMaskedArray(array) or not _is_kept(array.dtype):
        casting: Any = "safe" if array.dtype.kind == "c" else "unsafe"
        array = np.ma.filled(array.astype(np.float64, casting=casting, copy=False), np.nan)
    return np.asarray(array)


def _is_kept(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and (dtype.kind in "biu" or dtype in (np.float32, np.float64))


def _is_pandas(value: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def _from_frame(frame: Any) -> Inputs:
    names = [str(name) for name in frame.columns.tolist()]
    if repeats := repeated(names):
        raise InputError(f"Column names must differ, but {listing(repeats)} is repeated.", "duplicate_names")
    dtypes = frame.dtypes.tolist()
    numeric = np.array([dtype.kind in _NUMERIC_KINDS for dtype in dtypes], bool)
    levels, twins, ordered = {}, {}, {}
    if numeric.all():
        is_uniform = len(set(dtypes)) == 1 and _is_kept(dtypes[0])
        values = frame.to_numpy() if is_uniform else frame.to_numpy(np.float64, na_value=np.nan)
    else:
        values = np.empty(frame.shape, order="F")
        values[:, numeric] = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)
    for position in np.flatnonzero(~numeric):
        name, series = names[position], frame.iloc[:, position]
        column = _column(series, name)
        values[:, position] = column.values
        if column.levels is not None:
            levels[name] = column.levels
        if column.twins:
            twins[name] = column.twins
        if getattr(series.dtype, "ordered", False):
            ordered[name] = [as_label(level) for level in series.dtype.categories]
    ids = [as_label(label) for label in frame.index.tolist()]
    return Inputs(Dataset(names, values, levels, sample_ids=ids, twins=twins), frame.index, ordered)


def _is_default(index: Any) -> bool:
    """Whether it counts 0, 1, 2 and so on, whatever its type."""
    return bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def _column(values: Any, name: str, are_labels: bool = False) -> Column:
    """Numbers stay numbers. Anything else is read as the same cells in a file would be."""
    are_labels = are_labels or str(getattr(values, "dtype", "")) == "category"
    if np.ma.isMaskedArray(values):
        values = values.tolist()
    as_objects = isinstance(values, list | tuple) or (are_labels and _is_pandas(values, "Series"))
    array = np.asarray(values, object if as_objects else None)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name} must have one value per sample, but its shape is {array.shape}.", "not_a_column"
        )
    if array.dtype.kind in _NUMERIC_KINDS and not are_labels:
        return Column(array.astype(np.float64))
    if array.dtype.kind == "c" or (array.dtype.kind in "mM" and not are_labels):
        raise InputError(
            f"{name!r} holds {array.dtype} values. Convert them to real numbers, or drop it.", "not_numeric"
        )
    cells = array.tolist()
    if any(isinstance(cell, np.ndarray | list | tuple | dict | set) for cell in cells):
        raise InputError(f"{name!r} must hold one number or label in each cell.", "not_a_column")
    written = ["" if _is_missing(cell) else as_label(cell) for cell in cells]
    context = Context(ReadOptions(), Limits())
    lexicon = Lexicon(context)
    read = lexicon.row(written)
    if not are_labels and not is_text(read).any():
        return number_column(name, read, written, context)
    if not are_labels and (stray := stray_cell(read, lexicon)) is not None:
        raise InputError(
            f"{name!r} holds numbers but also {written[stray]!r}. Replace that with a number or NaN, or make "
            "the column a pandas category.",
            "stray_text",
        )
    return as_written(read, written)


def _is_missing(cell: Any) -> bool:
    return (
        cell is None or ("pandas" in sys.modules and cell is sys.modules["pandas"].NA) or bool(cell != cell)
    )
