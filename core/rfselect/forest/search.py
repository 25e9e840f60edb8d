"""The best split of a node among a block of candidate columns, one in each lane."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.candidates import fill_keys
from rfselect.forest.categories import NO_CLASS, place_levels
from rfselect.forest.compiling import inlined
from rfselect.forest.criteria import Criterion, Summary, level_orderings, score_cut
from rfselect.forest.lanes import (
    Lanes,
    filled,
    first_greatest,
    floats,
    greater,
    lane_numbers,
    lane_of,
    load,
    load_like,
    root,
    store,
    where,
)
from rfselect.forest.records import (
    CATEGORICAL,
    HAS_MISSING,
    MAX_WEIGHT,
    WEIGHT_BITS,
    Columns,
    Limits,
    Record,
    Workspace,
)
from rfselect.forest.sorting import sort_lanes

NO_SCORE = -1.0


class Split(NamedTuple):
    score: float
    column: int
    low: int
    """The last rank that goes left, 0 being missing. For a category, the last place."""
    high: int
    """The next rank in the node."""
    ordering: int
    """Which ordering of a category's levels, or `MISSING_LAST`."""


MISSING_LAST = -1


@inlined
def search_block(
    criterion: Criterion, columns: Columns, node: Record, summary: Summary, count: int, min_leaf: int,
    limits: Limits, work: Workspace,
) -> Split:  # fmt: skip
    """The best split among the first `count` columns of `work.picked`."""
    block, rows, shift = work.block, node.stop - node.start, limits.rank_shift
    samples, traits, all_categories = work.samples[node.start : node.stop], 0, not limits.plain
    if not limits.plain:
        for lane in range(count):
            traits |= columns.traits[work.picked[lane]]
            all_categories &= columns.traits[work.picked[lane]] & CATEGORICAL > 0
    orderings = level_orderings(criterion, summary) if traits & CATEGORICAL else 1
    low = high = attempts = filled(load(block, 0), 0)
    best = filled(floats(low), NO_SCORE)
    for attempt in range(orderings + (traits & HAS_MISSING)):
        if attempt < orderings:
            if not all_categories:
                fill_keys(columns.ranks, count, samples, shift, work)
            for lane in range(count if traits & CATEGORICAL else 0):
                column, work.level_counts[0, lane] = work.picked[lane], 0
                if columns.traits[column] & CATEGORICAL:
                    levels = order_levels(criterion, columns, column, node, summary, attempt, work)
                    work.level_counts[0, lane], own, places = levels, columns.ranks[column], work.level_places
                    for row in range(rows):
                        block[row, lane] = (np.int64(places[own[samples[row]]]) << shift) | np.int64(
                            work.payload[row]
                        )
        else:
            # Rank 0 wraps round to the top, which sends the missing values right.
            for row in range(rows):
                store(block, row, load(block, row) - (1 << shift))
        sort_lanes(block, rows)
        score, below, above = _scan(criterion, summary, node, min_leaf, limits, work)
        if limits.smoothed and traits & CATEGORICAL:
            score = _discount_levels(score, load_like(work.level_counts, 0, score), summary.chance)
        better = score > best
        best, low, high = where(better, score, best), where(better, below, low), where(better, above, high)
        attempts = where(better, filled(low, attempt), attempts)
    best = where(lane_numbers(low) < count, best, NO_SCORE)
    lane = first_greatest(best)
    ordering = np.int64(lane_of(attempts, lane))
    if ordering == orderings:
        low, high, ordering = low + (1 << shift), high + (1 << shift), np.int64(MISSING_LAST)
    return Split(
        np.float64(lane_of(best, lane)),
        int(np.int64(work.picked[lane])),
        int(np.int64(lane_of(low >> shift, lane))),
        int(np.int64(lane_of(high >> shift, lane))),
        int(ordering),
    )


@inlined
def order_levels(
    criterion: Criterion, columns: Columns, column: int, node: Record, summary: Summary, ordering: int,
    work: Workspace,
) -> int:  # fmt: skip
    of_class = work.channels[ordering, 2] if level_orderings(criterion, summary) > 1 else NO_CLASS
    return place_levels(
        columns.ranks[column], work.samples[node.start : node.stop], work.weights[node.start : node.stop],
        work.response, of_class, work.level_sums, work.level_keys, work.level_places,
    )  # fmt: skip


@inlined
def _scan(
    criterion: Criterion, summary: Summary, node: Record, min_leaf: int, limits: Limits, work: Workspace
) -> tuple[Lanes, Lanes, Lanes]:
    """Score every cut of the sorted lanes. Gives each lane's score, and the keys around its best cut."""
    following = load(work.block, 0)
    left = carried = low = high = filled(following, 0)
    total = cuts = floats(left)
    best = filled(total, NO_SCORE)
    for channel in range(summary.channels):
        store(work.tallies, channel, floats(left))
    payload_mask, whole = (1 << limits.rank_shift) - 1, np.int64(node.weight)
    # One unsigned comparison checks both leaves' sizes.
    leaf_room = node.weight - 2 * min_leaf
    for row in range(1, node.stop - node.start):
        key, following = following, load(work.block, row)
        weight = key & MAX_WEIGHT
        left += weight
        code = (key & payload_mask) >> WEIGHT_BITS
        carried, score = score_cut(criterion, summary, work, code, weight, carried, left, whole)
        allowed = (key ^ following) > payload_mask
        if min_leaf > 1:
            allowed = allowed & (left - min_leaf < leaf_room + 1)
        score = where(allowed, score, NO_SCORE)
        if limits.smoothed:
            total, cuts = where(score >= 0, total + score, total), where(score >= 0, cuts + 1, cuts)
        better = score > best
        best, low, high = greater(score, best), where(better, key, low), where(better, following, high)
    return where(cuts > 0, total / cuts, best), low, high


@inlined
def _discount_levels(score: Lanes, levels: Lanes, chance: float) -> Lanes:
    """Give a category's smoothed score about the mean and spread that a number's has by chance.

    Levels in order of outcome score about (1 + 1 / df) / 2 of a chi-squared with df = levels - 1.
    """
    freedom = greater(levels - 1, filled(levels, 1))
    excess = score * freedom * 2 / (freedom + 1) - freedom * chance
    discounted = greater(excess / root(freedom) + chance, filled(score, 0))
    return where((levels > 2) & (score > 0), discounted, score)
