"""Finding the smallest form that loses nothing."""

from itertools import product

import numpy as np

from rfselect.data.matrices.base import Cells, Matrix
from rfselect.data.matrices.calls import Calls, pack
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.sparse import Sparse
from rfselect.threads import column_chunks

_CELLS_AT_ONCE = 1 << 17
_GREATEST_CALL, _NO_BYTE = 2, 255
_FEWEST_CELLS_COPIED, _TILE = 1 << 21, (64, 1024)


def compacted(matrix: Matrix) -> Matrix:
    """Two bits for genotypes, a small integer for counts, and float32 for what it holds exactly."""
    if isinstance(matrix, Sparse):
        data = matrix.by_column.data
        # A missing value would need a code that SciPy knows nothing of.
        kind = _smallest_type(data, None, may_be_whole=not np.isnan(data).any())[0]
        return matrix.with_data(data.astype(kind, copy=False))
    if not isinstance(matrix, Dense):
        return matrix
    kind, greatest = _smallest_type(matrix.values, matrix.missing)
    if kind.kind != "u":
        return matrix if kind.itemsize >= matrix.values.itemsize else Dense(matrix.values.astype(kind))
    (samples, count), missing = matrix.shape, int(np.iinfo(kind).max)
    are_calls, columns = greatest <= _GREATEST_CALL, np.arange(count)
    kept = np.empty((count, -(-samples // 4) if are_calls else samples), kind)
    for chunk in column_chunks(count, samples // 4 + 1):
        codes = np.fmin(matrix.read(columns[chunk]), missing).astype(kind)
        kept[chunk] = pack(codes) if are_calls else codes
    return Calls(kept, samples) if are_calls else Dense(kept.T, missing)


def in_bytes(values: Cells) -> Dense:
    """A large array of small whole numbers as a byte each, column after column. Any other is left as it is.

    An analysis reads each column several times, which is slow from a wide array that lies row after row.
    """
    if values.size < _FEWEST_CELLS_COPIED or (values.itemsize == 1 and values.flags.f_contiguous):
        return Dense(values)
    kept = np.empty(values.shape, np.uint8, order="F")
    for row, column in product(
        *(range(0, size, step) for size, step in zip(values.shape, _TILE, strict=True))
    ):
        tile = np.s_[row : row + _TILE[0], column : column + _TILE[1]]
        with np.errstate(invalid="ignore"):
            codes = values[tile].astype(np.uint8)
        differing = codes != values[tile]
        if codes.max() == _NO_BYTE or (differing.any() and not np.isnan(values[tile][differing]).all()):
            return Dense(values)
        kept[tile] = codes | _NO_BYTE * differing.view(np.uint8)
    return Dense(kept, _NO_BYTE)


def _smallest_type(values: Cells, missing: int | None, may_be_whole: bool = True) -> tuple[np.dtype, float]:
    """And, for an unsigned type, the greatest value. Measurements are told by their first few."""
    flat, is_whole, is_single, greatest = values.ravel(order="K"), may_be_whole, True, 0.0
    for start in range(0, len(flat), _CELLS_AT_ONCE):
        some = flat[start : start + _CELLS_AT_ONCE]
        known = some[~np.isnan(some) if missing is None else some != missing].astype(np.float64, copy=False)
        greatest = max(greatest, known.max(initial=0))
        is_whole = is_whole and greatest < 2**32 - 1 and bool((np.abs(np.rint(known)) == known).all())
        with np.errstate(over="ignore"):
            is_single = is_single and bool((known.astype(np.float32) == known).all())
        if not (is_whole or is_single):
            return np.dtype(np.float64), greatest
    return np.min_scalar_type(int(greatest) + 1) if is_whole else np.dtype(np.float32), greatest
