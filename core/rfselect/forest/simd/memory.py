"""Laying out scratch memory, and reaching into it without the checks of numba's slices and signed indices."""

import math
from typing import Any

import numpy as np
from numba import types
from numpy.typing import DTypeLike

from rfselect.forest.runtime.compiling import Emit, inlined, operation, signed
from rfselect.forest.runtime.records import Array, Workspace
from rfselect.forest.simd.lanes import VECTOR_BYTES

_APART = 128


def scratch(shape: int | tuple[int, ...], kind: DTypeLike = np.float64) -> Array:
    """Zeros on cache lines of their own. A line that threads share, or that a vector straddles, is slow."""
    size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(kind).itemsize
    memory = np.zeros(size + 2 * _APART, np.uint8)
    return np.ndarray(shape, kind, memory, -memory.ctypes.data % _APART)


@operation
def cells_from(typing: Any, array: Any, start: Any) -> tuple[Any, Emit]:
    """A pointer to a cell of the flattened array, which can be indexed like `array.ravel()[start:]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])

    return types.CPointer(array.dtype)(array, types.intp), emit


@operation
def cells_in(typing: Any, array: Any, size: Any) -> tuple[Any, Emit]:
    """How many cells of the array's type fit in `size` bytes. Unlike `itemsize`, this folds to a constant."""
    return types.intp(array, types.intp), lambda context, builder, _, values: builder.udiv(
        values[1], values[1].type(array.dtype.bitwidth // 8)
    )


@inlined
def lane_count(work: Workspace) -> int:
    return int(cells_in(work.block, VECTOR_BYTES))


@inlined
def half_length(work: Workspace) -> int:
    """Of each half of `work.entries`."""
    return len(work.payload) >> 1


@inlined
def row_cells(table: Array, row: np.uint32) -> Array:
    return cells_from(table, signed(row) * table.shape[1])
