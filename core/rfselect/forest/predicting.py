"""Passing new samples down a forest that was kept as plain arrays."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.importance.routing import is_listed
from rfselect.forest.runtime.compiling import entry_point, inlined
from rfselect.forest.runtime.records import Array

STEP = np.dtype([("cell", np.uint32), ("left", np.uint32), ("threshold", np.float64)], align=True)
"""A sample goes to `left`, or to the next node if its `cell` exceeds `threshold`. A leaf leads to itself."""

ABREAST = 16
"""Samples that walk a tree together, so that one's loads hide the wait for another's."""


class Paths(NamedTuple):
    steps: Array
    roots: Array
    values: Array
    level_starts: Array
    """Node `i` splits a category if it lists any of `levels[level_starts[i] : level_starts[i + 1]]`."""
    levels: Array


@entry_point
def add_predictions(paths: Paths, cells: Array, by_class: bool, at: Array, totals: Array) -> None:
    """Add each tree's vote, or its value, to the sample's row of `totals`.

    `cells` has a multiple of `ABREAST` rows, and each variable twice: with a missing number below all others,
    and above them. So a split needs no test for missing values, and a step has no branch.
    """
    for root in paths.roots:
        for first in range(0, len(cells), ABREAST):
            for lane in range(ABREAST):
                at[lane] = root
            moving = True
            while moving:
                moving = False
                for lane in range(ABREAST):
                    following = _step(paths, at[lane], cells[np.uint32(first + lane)])
                    moving |= following != at[lane]
                    at[lane] = following
            for lane in range(ABREAST):
                value, sample = paths.values[at[lane]], np.uint32(first + lane)
                if by_class:
                    totals[sample, np.uint32(value)] += 1
                else:
                    totals[sample, 0] += value


@inlined
def _step(paths: Paths, node: np.uint32, sample: Array) -> np.uint32:
    step = paths.steps[node]
    if len(paths.levels) and paths.level_starts[node] < paths.level_starts[node + 1]:
        start, stop = paths.level_starts[node], paths.level_starts[node + 1]
        # The levels that are not listed go where missing values would.
        listed = is_listed(paths.levels, start, stop, sample[step.cell])
        return np.uint32(step.left + (listed != (step.cell & 1)))
    return np.uint32(step.left + (sample[step.cell] > step.threshold))
