"""Unordered categories. Ordering their levels by outcome within a node turns the best subset into a cut."""

import numpy as np

from rfselect.forest.compiling import inlined
from rfselect.forest.records import Array
from rfselect.forest.sorting import sort_list

NO_CLASS = -1.0
_LEVEL_BITS = 26
_LEVEL_MASK = (1 << _LEVEL_BITS) - 1
_MEAN_STEPS = 2.0**36


@inlined
def place_levels(
    levels: Array, samples: Array, weights: Array, response: Array, of_class: float,
    sums: Array, keys: Array, places: Array,
) -> int:  # fmt: skip
    """Give each level that `samples` hold a place from 1, by its mean response or its share of a class.

    Levels that tie share a place, so their names play no part. Missing is a level like any other.
    Returns the number of levels, which `level_at` lists.
    """
    count = np.uint32(0)
    for entry in range(len(samples)):
        sample, weight = samples[entry], np.float64(weights[entry])
        level, value = levels[sample], response[sample]
        if of_class != NO_CLASS:
            value = 1.0 * (value == of_class)
        before = sums[level, 0]
        keys[count] = level
        count = np.uint32(count + (before == 0))
        sums[level, 0], sums[level, 1] = before + weight, sums[level, 1] + weight * value
    least, greatest = np.inf, -np.inf
    for index in range(count):
        level = np.uint32(keys[index])
        sums[level, 1] /= sums[level, 0]
        least, greatest = min(least, sums[level, 1]), max(greatest, sums[level, 1])
    scale = _MEAN_STEPS / (greatest - least) if greatest > least else 0.0
    for index in range(count):
        level = np.uint32(keys[index])
        keys[index] |= int((sums[level, 1] - least) * scale + 0.5) << _LEVEL_BITS
        sums[level, 0] = sums[level, 1] = 0
    sort_list(keys, 0, int(np.int64(count)))
    place, previous = 0, -1
    for index in range(count):
        place += keys[index] >> _LEVEL_BITS != previous
        previous = keys[index] >> _LEVEL_BITS
        places[level_at(keys, index)] = place
    return int(np.int64(count))


@inlined
def level_at(keys: Array, index: int) -> np.uint32:
    return np.uint32(keys[index] & _LEVEL_MASK)
