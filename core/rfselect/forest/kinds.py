"""How each kind of forest chooses a node's split among its candidates."""

from typing import Any, NamedTuple

import numpy as np

from rfselect.forest.association import Test, log_p_value, test_column
from rfselect.forest.candidates import draw_candidates
from rfselect.forest.compiling import by_first_type
from rfselect.forest.criteria import Criterion, Summary
from rfselect.forest.records import Columns, Limits, Record, Workspace
from rfselect.forest.search import NO_SCORE, Split, search_block

Kind = Any

_ROUNDING = 1 - 1e-6


class Cart(NamedTuple):
    """The best cut of any candidate."""

    cuts_midway: bool


class Conditional(NamedTuple):
    """The best cut of the candidate that is most significantly associated with the outcome."""

    cuts_midway: bool
    many_classes: bool


def _split_cart(
    kind: Cart, criterion: Criterion, columns: Columns, node: Record, summary: Summary, visit: int,
    limits: Limits, work: Workspace,
) -> Split:  # fmt: skip
    best, remaining = Split(NO_SCORE, 0, 0, 0, 0), limits.mtry
    # A perfect split can only be tied, and the first of a tie wins.
    while remaining > 0 and (limits.smoothed or best.score < summary.ceiling * _ROUNDING):
        count = min(remaining, work.block.shape[1])
        remaining -= count
        draw_candidates(count, visit, columns.ranks, node.stop - node.start, work)
        split = search_block(criterion, columns, node, summary, count, limits.min_leaf_size, limits, work)
        if split.score > best.score:
            best = split
    return best


def _split_conditional(
    kind: Conditional, criterion: Criterion, columns: Columns, node: Record, summary: Summary, visit: int,
    limits: Limits, work: Workspace,
) -> Split:  # fmt: skip
    samples, weights = work.samples[node.start : node.stop], work.weights[node.start : node.stop]
    first = second = (np.inf, -1, Test(0.0, 0))
    for _ in range(limits.mtry):
        draw_candidates(1, visit, columns.ranks, node.stop - node.start, work)
        column = int(np.int64(work.picked[0]))
        test = test_column(
            columns,
            column,
            criterion.y,
            kind.many_classes,
            samples,
            weights,
            work.level_sums,
            work.level_keys,
        )
        beaten = (
            second[1] >= 0 and test.statistic <= second[2].statistic and test.freedom >= second[2].freedom
        )
        if test.freedom and not beaten:
            candidate = (log_p_value(test), column, test)
            if candidate[0] < first[0]:
                first, second = candidate, first
            elif candidate[0] < second[0]:
                second = candidate
    split, min_leaf = Split(NO_SCORE, 0, 0, 0, 0), max(limits.min_leaf_size, node.weight // 100 + 1)
    for column in (first[1], second[1]):
        if column >= 0 and split.score == NO_SCORE and node.weight >= 2 * min_leaf:
            work.picked[0] = column
            split = search_block(criterion, columns, node, summary, 1, min_leaf, limits, work)
    return split


choose_split = by_first_type({Cart: _split_cart, Conditional: _split_conditional})
