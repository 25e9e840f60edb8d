"""Sorting inside kernels: every lane of a block at once, or one short list."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types

from rfselect.forest.runtime.compiling import Emit, address_of, inlined, kernel, operation
from rfselect.forest.runtime.records import Array
from rfselect.forest.simd.lanes import filled, load, store
from rfselect.forest.simd.memory import cells_from
from rfselect.forest.simd.networks import bitonic_merge, odd_even_sort, on_run, on_spaced_rows

LAST_KEY = -1
"""All bits set, which no entry's key has. It pads a lane past its last entry."""
_STEP = 8
SPARE_ROWS = _STEP + 1
"""A block needs room for this many beyond its last."""
_RUN = 64
_CHUNK = 256
"""Rows that are finished while they are in the first cache."""

_sort_run = on_run(odd_even_sort, range(_STEP, _RUN + 1, _STEP))
_merge_run = on_run(bitonic_merge, (8, 16))
_flip_4, _flip_8, _halve_4, _halve_8 = (
    on_spaced_rows(bitonic_merge(rows, flips)) for flips in (True, False) for rows in (4, 8)
)


@inlined
def sort_lanes(block: Array, rows: int, sorter: int) -> None:
    """Sort each lane of the first `rows` rows with networks, which have no data-dependent branch.

    Every comparison puts the lesser key first, so one row of greatest keys can stand for all past the end.
    """
    padded, last = (rows + _STEP - 1) & -_STEP, filled(load(block, 0), LAST_KEY)
    for spare in range(_STEP):
        store(block, rows + spare, last)
    _call(sorter, cells_from(block, 0), padded)


def sorter_for(key_type: np.dtype[Any]) -> int:
    """The networks are long, so they are compiled once per type of key, not with every kind of forest."""
    return address_of(sort_keys, types.void(types.CPointer(from_dtype(key_type)), types.intp))


@operation
def _call(typing: Any, sorter: Any, keys: Any, rows: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values[1:]])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.none(types.intp, keys, types.intp), emit


def sort_keys(keys: Array, rows: int) -> None:
    for start in range(0, rows, _CHUNK):
        stop = min(start + _CHUNK, rows)
        for row in range(start, stop, _RUN):
            _sort_run(keys, row, min(_RUN, stop - row))
        span = 2 * _RUN
        while span < 2 * (stop - start):
            _merge(keys, start, stop, span)
            span *= 2
    span = 2 * _CHUNK
    while span < 2 * rows:
        _merge(keys, 0, rows, span)
        span *= 2


@kernel
def _merge(keys: Array, start: int, stop: int, span: int) -> None:
    """Sort each range of `span` rows, whose halves are sorted."""
    if (stop - start - 1) & (span - 1) < span >> 1:
        stop = start + ((stop - start) & -span)  # The last range has no second half.
    span = _narrow(keys, start, stop, span, True)
    while span > _CHUNK:
        span = _narrow(keys, start, stop, span, False)
    for first in range(start, stop, _CHUNK):
        end, unsorted = min(first + _CHUNK, stop), span
        while unsorted > 16:
            unsorted = _narrow(keys, first, end, unsorted, False)
        for row in range(first, end, 16):
            _merge_run(keys, row, min(16, end - row))


@kernel
def _narrow(keys: Array, start: int, stop: int, span: int, flips: bool) -> int:
    """Two or three stages of a bitonic merge. Returns the length of the ranges that are still unsorted.

    Three are cheaper for each, but must not leave just one before ranges of 16.
    """
    by_four = span in (4 * 16, 16 * 16)
    stride = span >> (2 if by_four else 3)
    while start + stride < stop:
        middle = start + (span >> 1)
        for step in range(stride):
            if flips and by_four:
                _flip_4(keys, start + step, middle + stride - 1 - step, stride, stop)
            elif flips:
                _flip_8(keys, start + step, middle + stride - 1 - step, stride, stop)
            elif by_four:
                _halve_4(keys, start + step, middle + step, stride, stop)
            else:
                _halve_8(keys, start + step, middle + step, stride, stop)
        start += span
    return stride


@kernel
def sort_list(keys: Array, start: int, stop: int) -> None:
    """Shell sort of `keys[start:stop]`. numba's own sort allocates."""
    gap = 1
    while gap * 9 < stop - start:
        gap = 3 * gap + 1
    while gap:
        for position in range(start + gap, stop):
            key, slot = keys[position], position
            while slot - gap >= start and keys[slot - gap] > key:
                keys[slot] = keys[slot - gap]
                slot -= gap
            keys[slot] = key
        gap //= 3
