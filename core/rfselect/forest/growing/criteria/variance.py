"""Variance, for a numeric outcome.

In a node of weight n, let R be the weighted sum of the residuals y - mean(y) left of a cut. The cut lowers
the sum of squares by

    n R^2 / (n_left n_right).

Its score is R^2 / (n_left n_right), with the residuals scaled to integers. `gain_per_score` undoes both.
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.growing.criteria.scanning import Totals, sides_product
from rfselect.forest.runtime.compiling import inlined
from rfselect.forest.runtime.records import WEIGHT_BITS, Array, GrowthLimits, Record, Workspace
from rfselect.forest.simd.lanes import Lanes, floats
from rfselect.forest.simd.memory import cells_from

_MOST_RESIDUAL_BITS = 24
"""What single precision holds exactly."""
_MOST_ABSOLUTE_SUM = 2.0**31
"""The residuals sum to 0, so no R exceeds half of this, and it fits a signed 32-bit lane."""


class Numbers(NamedTuple):
    """Variance."""

    y: Array


def summarise_numbers(
    criterion: Numbers, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """Residuals go into the keys as integers that sum to exactly 0, so equal splits tie exactly."""
    y, entries = criterion.y, cells_from(work.entries, search.start)
    # Measuring from a value in the node keeps a large common offset from costing precision.
    origin, mean = y[sample_of(entries[0])], 0.0
    for row in range(search.rows):
        mean += weight_of(entries[row]) * (y[sample_of(entries[row])] - origin)
    mean /= search.weight
    node.value = origin + mean
    largest, absolute_sum = 0.0, 0.0
    for row in range(search.rows if search.weight > limits.min_node_size else 0):
        size = abs(weight_of(entries[row]) * (y[sample_of(entries[row])] - origin - mean))
        largest, absolute_sum = max(largest, size), absolute_sum + size
    if largest == 0:
        return False
    offset, payload = _residual_offset(limits), cells_from(work.payload, search.start)
    scale = min((offset - 2) / largest, _MOST_ABSOLUTE_SUM / absolute_sum)
    # Rounding the running sum, and not each residual, keeps the errors from adding up.
    running, rounded, squares = 0.0, 0, 0.0
    for row in range(search.rows):
        value, weight = y[sample_of(entries[row])], weight_of(entries[row])
        running += weight * (value - origin - mean) * scale
        residual = int(np.rint(running)) - rounded
        rounded += residual
        squares += residual * residual
        payload[row] = ((residual + offset) << WEIGHT_BITS) | weight
        if not limits.plain:
            cells_from(work.response, search.start)[row] = value
    search.gain_per_score, search.enough = search.weight / (scale * scale), np.inf
    search.chance = squares / search.weight**2
    return True


def score_numbers(
    criterion: Numbers, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    left_residuals: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    left_residuals += code - _residual_offset(limits)
    residual_sum = floats(left_residuals)
    return left_residuals, residual_sum * residual_sum / sides_product(floats(left), floats(totals.whole))


@inlined
def _residual_offset(limits: GrowthLimits) -> int:
    """What is added to residuals to make them positive."""
    return 1 << (min(limits.rank_shift - WEIGHT_BITS, _MOST_RESIDUAL_BITS) - 1)
