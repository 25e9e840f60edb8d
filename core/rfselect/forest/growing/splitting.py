"""Carrying out the split that a search has found."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.growing.candidates import row_of
from rfselect.forest.growing.categories import level_at, order_levels
from rfselect.forest.growing.criteria import Criterion
from rfselect.forest.runtime.compiling import inlined, kernel, signed
from rfselect.forest.runtime.records import (
    CATEGORICAL,
    HAS_MISSING,
    MISSING_LAST,
    WEIGHT_BITS,
    Array,
    Columns,
    GrowthLimits,
    Record,
    Workspace,
)
from rfselect.forest.simd.memory import cells_from, half_length, row_cells
from rfselect.forest.simd.sorting import sort_list

_ABOVE_ALL = 2**32 - 1


class Sides(NamedTuple):
    start: int
    """Of the entries that go left, which the others follow."""
    left_weight: int
    levels: int
    """How many a category has in the node, and 0 for a number."""


@inlined
def partition(
    criterion: Criterion, columns: Columns, search: Record, limits: GrowthLimits, work: Workspace
) -> Sides:
    """Copy the entries to the other half, those that go left first, with no branch to mispredict."""
    levels, half = 0, half_length(work)
    if not limits.plain and columns.traits[search.column] & CATEGORICAL:
        levels = order_levels(criterion, columns.ranks[search.column], search, search.ordering, work)
    start = search.start + (half if search.start < half else -half)
    source, target = cells_from(work.entries, search.start), cells_from(work.entries, start)
    borrows = search.column >= len(columns.ranks)
    ranks = row_cells(columns.ranks, row_of(search.column, columns))
    # Rank 0 wraps round to the top, which sends the missing values right.
    lowest = signed(search.ordering == MISSING_LAST)
    cut = np.uint64(search.low - lowest)

    def side_of(entry: np.uint32) -> int:
        rank = ranks[columns.donors[sample_of(entry)] if borrows else sample_of(entry)]
        return signed(np.uint64((work.level_places[rank] if levels else rank) - lowest) <= cut)

    if limits.weight_bits > WEIGHT_BITS:  # the search counted keys, and those were not entries
        search.position = 0
        for at in range(search.rows):
            search.position += side_of(source[at])
    left, right, left_weight = 0, search.position, 0
    for at in range(search.rows):
        entry = source[at]
        goes_left = side_of(entry)
        target[right + ((left - right) & -goes_left)] = entry
        left, right = left + goes_left, right + 1 - goes_left
        left_weight += weight_of(entry) & -goes_left
    return Sides(start, left_weight, levels)


@inlined
def write_rule(
    columns: Columns, search: Record, sides: Sides, midway: bool, levels: Array, listed: int, work: Workspace
) -> int:
    """Say in the node where other samples go. Returns how many of `levels` are taken afterwards."""
    node = work.nodes[search.node]
    node.cut, node.default_left = search.low, 2 * sides.left_weight >= search.weight
    if sides.levels:
        return _list_lighter_side(node, sides.levels, work.level_keys, work.level_places, levels, listed)
    if columns.traits[search.column] & HAS_MISSING:
        for at in range(search.start, search.start + search.rows):
            if columns.ranks[search.column, sample_of(work.entries[at])] == 0:
                node.default_left = search.ordering != MISSING_LAST
    if midway:
        node.cut = _midway(
            columns.values[columns.source[search.column]], signed(search.low), signed(search.high)
        )
    return listed


@kernel
def _list_lighter_side(
    node: Record, count: int, keys: Array, places: Array, levels: Array, listed: int
) -> int:
    """Levels that the node never saw then go with the heavier side."""
    node.levels_start = listed
    for index in range(count):
        if (places[level_at(keys, index)] <= node.cut) != node.default_left:
            levels[listed] = level_at(keys, index)
            listed += 1
    node.levels_stop = listed
    sort_list(levels, signed(node.levels_start), listed)
    return listed


@kernel
def _midway(values: Array, low: int, high: int) -> int:
    """The last rank whose value is at most halfway between two in-bag values. Rank 0 is missing."""
    if low == 0 or high == 0:
        return _ABOVE_ALL if low else 0
    threshold = values[low] / 2 + values[high] / 2
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if values[middle] <= threshold else (low, middle)
    return low
