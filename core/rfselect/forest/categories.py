"""Unordered categories. Ordering their levels by outcome within a node turns the best subset into a cut."""

import numpy as np

from rfselect.forest.compiling import kernel
from rfselect.forest.records import Array
from rfselect.forest.sorting import sort_list

NO_CLASS = -1.0
_LEVEL_BITS = 26
_LEVEL_MASK = (1 << _LEVEL_BITS) - 1
_MEAN_STEPS = 2.0**36


@kernel
def place_levels(
    levels: Array, samples: Array, weights: Array, response: Array, of_class: float,
    sums: Array, keys: Array, places: Array,
) -> int:  # fmt: skip
    """Give each level that `samples` hold a place from 1, by its mean response or its share of a class.

    Levels that tie share a place, so their names play no part. Missing is a level like any other.
    Returns the number of levels, which `level_at` lists.
    """
    count, least, greatest = 0, np.inf, -np.inf
    for entry in range(len(samples)):
        level, value = levels[samples[entry]], response[samples[entry]]
        if of_class != NO_CLASS:
            value = 1.0 * (value == of_class)
        keys[count] = level
        count += sums[level, 0] == 0
        sums[level, 0] += weights[entry]
        sums[level, 1] += weights[entry] * value
        least, greatest = min(least, value), max(greatest, value)
    scale = _MEAN_STEPS / (greatest - least) if greatest > least else 0.0
    for index in range(count):
        level = np.uint32(keys[index])
        keys[index] |= int((sums[level, 1] / sums[level, 0] - least) * scale + 0.5) << _LEVEL_BITS
        sums[level, 0] = sums[level, 1] = 0
    sort_list(keys, 0, count)
    place, previous = 0, -1
    for index in range(count):
        place += keys[index] >> _LEVEL_BITS != previous
        previous = keys[index] >> _LEVEL_BITS
        places[level_at(keys, index)] = place
    return count


@kernel
def level_at(keys: Array, index: int) -> np.uint32:
    return np.uint32(keys[index] & _LEVEL_MASK)
