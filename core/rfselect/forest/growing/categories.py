"""Unordered categories. Ordering their levels by outcome within a node turns the best subset into a cut."""

import math

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.growing.criteria import Criterion, level_orderings
from rfselect.forest.runtime.compiling import inlined, kernel, signed
from rfselect.forest.runtime.records import CATEGORICAL, Array, Columns, Record, Workspace
from rfselect.forest.simd.memory import cells_from, lane_count
from rfselect.forest.simd.sorting import sort_list

_NO_CLASS = -1
_WEIGHT, _RESPONSE = range(2)
"""A level's two sums."""
_LEVEL_BITS = 26
_LEVEL_MASK = (1 << _LEVEL_BITS) - 1
_MEAN_STEPS = 2.0**36


@inlined
def fill_places(
    criterion: Criterion, columns: Columns, search: Record, ordering: int, shift: int, work: Workspace
) -> None:
    """Write the keys of the search's categories, with the places of their levels for ranks."""
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    if ordering >= level_orderings(criterion, search):
        return
    for lane in range(search.lane, search.lane + search.count):
        column, work.level_counts[lane] = work.picked[lane], 0
        if columns.traits[column] & CATEGORICAL:
            levels, keys, lanes = columns.ranks[column], cells_from(work.block, lane), lane_count(work)
            work.level_counts[lane] = order_levels(criterion, levels, search, ordering, work)
            for row in range(search.rows):
                place = work.level_places[levels[sample_of(entries[row])]]
                keys[row * lanes] = (signed(place) << shift) | signed(payload[row])


@inlined
def order_levels(criterion: Criterion, levels: Array, search: Record, ordering: int, work: Workspace) -> int:
    """Give each level in the node a place from 1, by its mean response or its share of a class.

    Levels that tie share a place, so their names play no part. Missing is a level like any other.
    Returns the number of levels, which `level_at` lists.
    """
    of_class = ordering if level_orderings(criterion, search) > 1 else _NO_CLASS
    entries, response = cells_from(work.entries, search.start), cells_from(work.response, search.start)
    sums, places = cells_from(work.level_sums, 0), cells_from(work.level_places, 0)
    return _place_levels(
        cells_from(levels, 0), entries, response, search.rows, of_class, sums, work.level_keys, places
    )


@kernel
def _place_levels(
    levels: Array, entries: Array, response: Array, rows: int, of_class: int, sums: Array, keys: Array,
    places: Array,
) -> int:  # fmt: skip
    count = np.uint32(0)
    for row in range(rows):
        level, weight = levels[sample_of(entries[row])], np.float64(weight_of(entries[row]))
        value = response[row] if of_class == _NO_CLASS else 1.0 * (response[row] == of_class)
        at = 2 * level
        before = sums[at + _WEIGHT]
        keys[count] = level
        count = np.uint32(count + (before == 0))
        sums[at + _WEIGHT] = before + weight
        sums[at + _RESPONSE] += weight * value
    least, greatest = np.inf, -np.inf
    for index in range(count):
        at = 2 * keys[index]
        sums[at + _RESPONSE] /= sums[at + _WEIGHT]
        least, greatest = min(least, sums[at + _RESPONSE]), max(greatest, sums[at + _RESPONSE])
    scale = _MEAN_STEPS / (greatest - least) if greatest > least else 0.0
    for index in range(count):
        at = 2 * keys[index]
        keys[index] |= int((sums[at + _RESPONSE] - least) * scale + 0.5) << _LEVEL_BITS
        sums[at + _WEIGHT] = sums[at + _RESPONSE] = 0
    sort_list(keys, 0, signed(count))
    place, previous = 0, -1
    for index in range(count):
        place += keys[index] >> _LEVEL_BITS != previous
        previous = keys[index] >> _LEVEL_BITS
        places[level_at(keys, index)] = place
    return signed(count)


@inlined
def level_at(keys: Array, index: int) -> np.uint32:
    return np.uint32(keys[index] & _LEVEL_MASK)


@inlined
def discount_levels(search: Record, work: Workspace) -> None:
    """Give a category's smoothed score about the mean and spread that a number's has by chance.

    Levels in order of outcome score about (1 + 1 / df) / 2 of a chi-squared with df = levels - 1.
    """
    for lane in range(search.lane, search.lane + search.count):
        score, freedom = work.scores[0, lane], work.level_counts[lane] - 1
        if freedom > 1 and score > 0:
            excess = score * freedom * 2 / (freedom + 1) - freedom * search.chance
            work.scores[0, lane] = max(excess / math.sqrt(freedom) + search.chance, 0.0)
