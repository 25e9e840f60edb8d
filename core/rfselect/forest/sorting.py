"""Sorting inside kernels: every lane of a block at once, or one short list."""

from rfselect.forest.compiling import inlined, kernel
from rfselect.forest.lanes import Lanes, filled, in_order, load, store
from rfselect.forest.records import Array

LAST_KEY = -1
"""All bits set, which no entry's key has. It pads a lane past its last entry."""
RUN = 8
"""Rows that are sorted in registers. A block needs room for this many beyond its last."""
_CHUNK = 256
"""Rows that are finished while they are in the first cache."""


@kernel
def sort_lanes(block: Array, rows: int) -> None:
    """Sort each lane of the first `rows` rows with a bitonic network, which has no data-dependent branch.

    Every comparison puts the lesser key first, so one row of greatest keys can stand for all past the end.
    """
    padded = (rows + RUN - 1) & -RUN
    last = filled(load(block, 0), LAST_KEY)
    for row in range(rows, padded + 1):
        store(block, row, last)
    for start in range(0, padded, _CHUNK):
        stop = min(start + _CHUNK, padded)
        for row in range(start, stop, RUN):
            a, b, c, d, e, f, g, h = _load_run(block, row)
            a, b, c, d = _sort_four(a, b, c, d)
            e, f, g, h = _sort_four(e, f, g, h)
            _merge_run(block, row, a, b, c, d, h, g, f, e)
        half = RUN
        while half < stop - start:
            _finish_merges(block, start, stop, _start_merges(block, start, stop, half))
            half *= 2
    half = _CHUNK
    while half < padded:
        stride = _start_merges(block, 0, padded, half)
        while stride >= _CHUNK:
            stride = _two_strides(block, 0, padded, stride)
        for start in range(0, padded, _CHUNK):
            _finish_merges(block, start, min(start + _CHUNK, padded), stride)
        half *= 2


@inlined
def _start_merges(block: Array, start: int, stop: int, half: int) -> int:
    """Compare each sorted range of `half` rows with the next one reversed. Returns the next stride."""
    quarter, middle = half >> 1, start + half
    while middle < stop:
        for step in range(quarter):
            inner, outer = min(middle + step, stop), min(middle + quarter + step, stop)
            a, d = in_order(load(block, middle - 1 - quarter - step), load(block, outer))
            b, c = in_order(load(block, middle - 1 - step), load(block, inner))
            _store_in_order(block, middle - 1 - quarter - step, middle - 1 - step, a, b)
            _store_in_order(block, inner, outer, c, d)
        middle += 2 * half
    return quarter >> 1


@inlined
def _two_strides(block: Array, start: int, stop: int, stride: int) -> int:
    """Compare rows `stride` apart, and then half as far. Returns the next stride."""
    near = stride >> 1
    while start + near < stop:
        for row in range(start, start + near):
            second, third, fourth = (
                min(row + near, stop),
                min(row + stride, stop),
                min(row + stride + near, stop),
            )
            a, c = in_order(load(block, row), load(block, third))
            b, d = in_order(load(block, second), load(block, fourth))
            _store_in_order(block, row, second, a, b)
            _store_in_order(block, third, fourth, c, d)
        start += 2 * stride
    return near >> 1


@inlined
def _finish_merges(block: Array, start: int, stop: int, stride: int) -> None:
    while stride >= RUN:
        stride = _two_strides(block, start, stop, stride)
    for row in range(start, stop, RUN):
        a, b, c, d, e, f, g, h = _load_run(block, row)
        _merge_run(block, row, a, b, c, d, e, f, g, h)


@inlined
def _store_in_order(block: Array, first: int, second: int, a: Lanes, b: Lanes) -> None:
    lesser, greater = in_order(a, b)
    store(block, first, lesser)
    store(block, second, greater)


@inlined
def _load_run(block: Array, row: int) -> tuple[Lanes, ...]:
    return (
        load(block, row), load(block, row + 1), load(block, row + 2), load(block, row + 3),
        load(block, row + 4), load(block, row + 5), load(block, row + 6), load(block, row + 7),
    )  # fmt: skip


@inlined
def _sort_four(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, ...]:
    (a, b), (c, d) = in_order(a, b), in_order(c, d)
    (a, c), (b, d) = in_order(a, c), in_order(b, d)
    b, c = in_order(b, c)
    return a, b, c, d


@inlined
def _merge_run(
    block: Array, row: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes, e: Lanes, f: Lanes, g: Lanes, h: Lanes
) -> None:
    """Store a bitonic run in order."""
    (a, e), (b, f), (c, g), (d, h) = in_order(a, e), in_order(b, f), in_order(c, g), in_order(d, h)
    _merge_four(block, row, a, b, c, d)
    _merge_four(block, row + 4, e, f, g, h)


@inlined
def _merge_four(block: Array, row: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> None:
    (a, c), (b, d) = in_order(a, c), in_order(b, d)
    (a, b), (c, d) = in_order(a, b), in_order(c, d)
    store(block, row, a)
    store(block, row + 1, b)
    store(block, row + 2, c)
    store(block, row + 3, d)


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
