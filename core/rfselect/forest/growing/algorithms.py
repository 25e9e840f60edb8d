"""Which columns each algorithm, CART or conditional inference, searches for a node's split."""

from typing import Any, NamedTuple

import numpy as np

from rfselect.forest.growing.association import Test, log_p_value, test_column
from rfselect.forest.growing.candidates import draw_candidates, start_draw
from rfselect.forest.growing.counting import CountingCart, fill_counted
from rfselect.forest.growing.criteria import Criterion
from rfselect.forest.growing.filling import fill_by_entry
from rfselect.forest.runtime.compiling import by_first_type, signed
from rfselect.forest.runtime.records import Columns, GrowthLimits, Record, Workspace
from rfselect.forest.simd.memory import lane_count

Algorithm = Any

_ROUNDING = 1 - 1e-6


class Cart(NamedTuple):
    """The best cut of any candidate."""


class Conditional(NamedTuple):
    """The best cut of the candidate that is most significantly associated with the outcome."""

    many_classes: bool


class _Candidate(NamedTuple):
    log_p: float
    column: int
    """-1 for none."""
    test: Test


def _plan_cart(
    algorithm: Cart,
    criterion: Criterion,
    columns: Columns,
    search: Record,
    limits: GrowthLimits,
    work: Workspace,
) -> bool:
    start_draw(search, work)
    # A perfect split can only be tied, and the first of a tie wins.
    search.remaining, search.enough = limits.mtry, np.inf if limits.smoothed else search.enough * _ROUNDING
    return True


def _pick_cart(algorithm: Cart, columns: Columns, search: Record, free_lanes: int, work: Workspace) -> None:
    search.count = min(search.remaining, free_lanes)
    search.remaining -= search.count
    draw_candidates(search, search.lane, search.count, columns, work)


def _plan_conditional(
    algorithm: Conditional,
    criterion: Criterion,
    columns: Columns,
    search: Record,
    limits: GrowthLimits,
    work: Workspace,
) -> bool:
    """The second best column is searched only if the best cannot split."""
    entries, spare_lane = work.entries[search.start : search.start + search.rows], lane_count(work)
    first = second = _Candidate(np.inf, -1, Test(0.0, 0))
    start_draw(search, work)
    for _ in range(limits.mtry):
        draw_candidates(search, spare_lane, 1, columns, work)
        column = signed(work.picked[spare_lane])
        test = test_column(
            columns, column, criterion.y, algorithm.many_classes, entries, work.level_sums, work.level_keys
        )
        beaten = (
            second.column >= 0
            and test.statistic <= second.test.statistic
            and test.freedom >= second.test.freedom
        )
        if test.freedom and not beaten:
            candidate = _Candidate(log_p_value(test), column, test)
            if candidate.log_p < first.log_p:
                first, second = candidate, first
            elif candidate.log_p < second.log_p:
                second = candidate
    search.min_leaf = max(limits.min_leaf_size, search.weight // 100 + 1)
    search.chosen, search.reserve, search.enough = first.column, second.column, 0
    search.remaining = 1 + (second.column >= 0)
    return bool(first.column >= 0 and search.weight >= 2 * search.min_leaf)


def _pick_conditional(
    algorithm: Conditional, columns: Columns, search: Record, free_lanes: int, work: Workspace
) -> None:
    work.picked[search.lane] = work.picked_rows[search.lane] = search.chosen
    search.chosen, search.count, search.remaining = search.reserve, 1, search.remaining - 1


plan_candidates = by_first_type({Cart: _plan_cart, CountingCart: _plan_cart, Conditional: _plan_conditional})
"""Set how many columns a search has to try. Returns whether there are any."""

pick_candidates = by_first_type({Cart: _pick_cart, CountingCart: _pick_cart, Conditional: _pick_conditional})
"""Give the search's next columns to some of the free lanes."""

fill_block = by_first_type({Cart: fill_by_entry, CountingCart: fill_counted, Conditional: fill_by_entry})
"""Write the keys of the first `count` searches. Returns their rows, and whether any lane is padded."""
