"""The quadratic permutation test of independence (Hothorn, Hornik and Zeileis 2006).

It chooses the variable in a conditional inference tree, and what conditional importance conditions on.
Over a weight of n, the statistic is (n - 1) times the share that one side explains of the other:

    two numbers                the squared correlation, S_xy^2 / (S_xx S_yy)
    a number and a category    the number's sum of squares between the levels, over its total
    two categories             Pearson's chi-squared / n
"""

import math
from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.runtime.compiling import inlined, kernel
from rfselect.forest.runtime.records import CATEGORICAL, Array, Columns

_WEIGHT, _SUM_Y, _WEIGHT_IN_CLASS = range(3)
"""The columns of `sums`, which has a row for each level of x."""


class Test(NamedTuple):
    statistic: float
    freedom: int
    """The degrees of freedom of its chi-squared distribution, and 0 where either side is constant."""


@kernel
def test_association(
    ranks: Array, values: Array, x_is_category: bool, y: Array, y_is_category: bool,
    entries: Array, sums: Array, seen: Array,
) -> Test:  # fmt: skip
    """Test a column against `y` over the `entries` in which the column is known.

    If `y` is a category, `entries` must be grouped by it. `sums` is all zero, and is left so.
    """
    first = 0
    while first < len(entries) and ranks[sample_of(entries[first])] == 0:
        first += 1
    if first == len(entries):
        return Test(0.0, 0)
    # Measuring from a value in the node keeps the sums of squares from cancelling.
    x_origin, y_origin = values[ranks[sample_of(entries[first])]], y[sample_of(entries[first])]
    n = sum_x = sum_xx = sum_y = sum_yy = sum_xy = 0.0
    levels = 0
    for entry in range(first, len(entries)):
        rank = ranks[sample_of(entries[entry])]
        if rank:
            weight, dx, dy = (
                weight_of(entries[entry]),
                values[rank] - x_origin,
                y[sample_of(entries[entry])] - y_origin,
            )
            n += weight
            sum_x, sum_xx = sum_x + weight * dx, sum_xx + weight * dx * dx
            sum_y, sum_yy, sum_xy = sum_y + weight * dy, sum_yy + weight * dy * dy, sum_xy + weight * dx * dy
            if x_is_category:
                seen[levels] = rank
                levels += sums[rank, _WEIGHT] == 0
                sums[rank, _WEIGHT] += weight
                sums[rank, _SUM_Y] += weight * dy
    spread_x, spread_y = sum_xx - sum_x * sum_x / n, sum_yy - sum_y * sum_y / n
    explained, classes = 0.0, 2
    if y_is_category:
        explained, classes = _over_classes(
            ranks, values, x_is_category, y, entries, sums, sum_x / n + x_origin
        )
        explained = explained - 1 if x_is_category else explained / spread_x
    elif x_is_category:
        for index in range(levels):
            weight = sums[seen[index], _WEIGHT]
            explained += (sums[seen[index], _SUM_Y] - weight * sum_y / n) ** 2 / weight / spread_y
    else:
        explained = (sum_xy - sum_x * sum_y / n) ** 2 / (spread_x * spread_y)
    for index in range(levels):
        sums[seen[index], _WEIGHT] = sums[seen[index], _SUM_Y] = 0
    if spread_x <= 0 or spread_y <= 0:
        return Test(0.0, 0)
    return Test(max(0.0, (n - 1) * explained), (classes - 1) * (levels - 1 if x_is_category else 1))


@inlined
def _over_classes(
    ranks: Array, values: Array, x_is_category: bool, y: Array, entries: Array, sums: Array,
    mean_x: float,
) -> tuple[float, int]:  # fmt: skip
    """The sum of squares between the classes of `y`, or for two categories 1 + chi-squared / n."""
    total, classes, entry = 0.0, 0, 0
    while entry < len(entries):
        start, size, deviation, squares = entry, 0.0, 0.0, 0.0
        while entry < len(entries) and y[sample_of(entries[entry])] == y[sample_of(entries[start])]:
            rank, weight = ranks[sample_of(entries[entry])], weight_of(entries[entry])
            if rank:
                size += weight
                deviation += weight * (values[rank] - mean_x)
                if x_is_category:
                    # The rise in cell^2 / level's weight as this entry joins its cell of the table.
                    cell = sums[rank, _WEIGHT_IN_CLASS]
                    squares += weight * (2 * cell + weight) / sums[rank, _WEIGHT]
                    sums[rank, _WEIGHT_IN_CLASS] += weight
            entry += 1
        for index in range(start, entry if x_is_category else start):
            sums[ranks[sample_of(entries[index])], _WEIGHT_IN_CLASS] = 0
        if size:
            total += (squares if x_is_category else deviation * deviation) / size
            classes += 1
    return total, classes


@inlined
def test_column(
    columns: Columns, column: int, y: Array, y_is_category: bool, entries: Array,
    sums: Array, seen: Array,
) -> Test:  # fmt: skip
    return test_association(
        columns.ranks[column], columns.values[columns.source[column]],
        columns.traits[column] & CATEGORICAL > 0, y, y_is_category, entries, sums, seen,
    )  # fmt: skip


@kernel
def log_p_value(test: Test) -> float:
    """The logarithm of the chi-squared upper tail, from its finite series, so that tiny p-values differ.

    With h = statistic / 2, the tail is the sum of h^a e^-h / Gamma(a + 1) over a = 0, 1, ... below
    freedom / 2. For an odd freedom it is erfc(sqrt(h)) plus that sum over a = 1/2, 3/2, ...
    """
    half = test.statistic / 2
    if test.freedom == 0 or half <= 0:
        return 0.0
    power, log_half, log_tail = test.freedom % 2 / 2, math.log(half), -np.inf
    if test.freedom % 2:
        asymptote = -half - (log_half + math.log(math.pi)) / 2 - 1 / (2 * half)
        log_tail = math.log(math.erfc(math.sqrt(half))) if half < 600 else asymptote
    log_term = power * log_half - half - math.lgamma(power + 1)
    for _ in range(test.freedom // 2):
        log_tail = max(log_tail, log_term) + math.log1p(math.exp(-abs(log_tail - log_term)))
        power += 1
        log_term += log_half - math.log(power)
    return min(0.0, log_tail)
