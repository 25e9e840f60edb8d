"""Sorting inside kernels: every lane of a block at once, or one short list."""

from rfselect.forest.compiling import inlined, kernel
from rfselect.forest.lanes import Lanes, filled, in_order, load, store
from rfselect.forest.records import Array

RUN = 8
"""Rows that are sorted in registers. A block needs room for a whole number of runs."""


@kernel
def sort_lanes(block: Array, rows: int) -> None:
    """Sort each lane of the first `rows` rows with a bitonic network, which has no data-dependent branch.

    Every comparison puts the lesser key first, so those that reach past the end can be left out.
    """
    padded = (rows + RUN - 1) & -RUN
    last = filled(load(block, 0), -1)
    for row in range(rows, padded):
        store(block, row, last)
    for row in range(0, padded, RUN):
        a, b, c, d, e, f, g, h = _load_run(block, row)
        a, b, c, d = _sort_four(a, b, c, d)
        e, f, g, h = _sort_four(e, f, g, h)
        _merge_run(block, row, a, b, c, d, h, g, f, e)
    half = RUN
    while half < padded:
        middle = half
        while middle < padded:
            for step in range(min(half, padded - middle)):
                _order_rows(block, middle - 1 - step, middle + step)
            middle += 2 * half
        stride = half >> 1
        while stride >= RUN:
            middle = stride
            while middle < padded:
                for row in range(middle, min(middle + stride, padded)):
                    _order_rows(block, row - stride, row)
                middle += 2 * stride
            stride >>= 1
        for row in range(0, padded, RUN):
            a, b, c, d, e, f, g, h = _load_run(block, row)
            _merge_run(block, row, a, b, c, d, e, f, g, h)
        half *= 2


@inlined
def _order_rows(block: Array, first: int, second: int) -> None:
    lesser, greater = in_order(load(block, first), load(block, second))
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
