"""The best split of a node among a block of candidate columns, one in each lane."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.categories import NO_CLASS, place_levels
from rfselect.forest.compiling import inlined, kernel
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
    prefetch,
    root,
    store,
    where,
)
from rfselect.forest.records import (
    CATEGORICAL,
    HAS_MISSING,
    MAX_WEIGHT,
    WEIGHT_BITS,
    Array,
    Columns,
    Limits,
    Record,
    Workspace,
)
from rfselect.forest.sorting import sort_lanes
from rfselect.forest.streams import advance_below

NO_SCORE = -1.0
GATHERED_AT_ONCE = 8
_CACHE_LINE = 64
_MOST_LINES_AHEAD = 32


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
def draw_candidates(count: int, visit: int, ranks: Array, rows: int, work: Workspace) -> None:
    """Fill `work.picked` with columns that this visit to a node has not had yet.

    They come in random order, so keeping the first of equal scores breaks ties at random.
    """
    state, lane, step = work.stream[0], np.uint32(0), _CACHE_LINE // ranks.itemsize
    ahead = min(ranks.shape[1], _MOST_LINES_AHEAD * step) if ranks.shape[1] < 2 * step * rows else 0
    while lane < count:
        state, column = advance_below(state, len(ranks))
        if work.last_drawn_at[column] != visit:
            work.last_drawn_at[column], work.picked[lane] = visit, column
            lane = np.uint32(lane + 1)
            sample = 0
            while sample < ahead:
                prefetch(ranks, column, sample)
                sample += step
            prefetch(ranks, column, ranks.shape[1] - 1)
    work.stream[0] = state


@inlined
def search_block(
    criterion: Criterion, columns: Columns, node: Record, summary: Summary, count: int, min_leaf: int,
    limits: Limits, work: Workspace,
) -> Split:  # fmt: skip
    """The best split among the first `count` columns of `work.picked`."""
    block, rows, shift = work.block, node.stop - node.start, limits.rank_shift
    traits = 0
    if not limits.plain:
        for lane in range(count):
            traits |= columns.traits[work.picked[lane]]
    orderings = level_orderings(criterion, summary) if traits & CATEGORICAL else 1
    low = high = attempts = filled(load(block, 0), 0)
    best = filled(floats(low), NO_SCORE)
    for attempt in range(orderings + (traits & HAS_MISSING)):
        if attempt < orderings:
            _gather(columns.ranks, work.picked, count, work.samples[node.start : node.stop], block)
            for lane in range(count if traits & CATEGORICAL else 0):
                column, work.level_counts[0, lane] = work.picked[lane], 0
                if columns.traits[column] & CATEGORICAL:
                    levels = order_levels(criterion, columns, column, node, summary, attempt, work)
                    work.level_counts[0, lane] = levels
                    for row in range(rows):
                        block[row, lane] = work.level_places[block[row, lane]]
            for row in range(rows):
                store(block, row, (load(block, row) << shift) | work.payload[row])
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


@kernel
def _gather(ranks: Array, picked: Array, count: int, samples: Array, block: Array) -> None:
    """Copy the samples' ranks into the lanes. Lanes past `count` get whatever columns were picked before."""
    for first in range(0, count, GATHERED_AT_ONCE):
        group = picked[first:]
        a, b, c, d = ranks[group[0]], ranks[group[1]], ranks[group[2]], ranks[group[3]]
        e, f, g, h = ranks[group[4]], ranks[group[5]], ranks[group[6]], ranks[group[7]]
        for row in range(len(samples)):
            sample, keys = samples[row], block[row, first:]
            keys[0], keys[1], keys[2], keys[3] = a[sample], b[sample], c[sample], d[sample]
            keys[4], keys[5], keys[6], keys[7] = e[sample], f[sample], g[sample], h[sample]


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
    payload_mask, whole = (1 << limits.rank_shift) - 1, float(node.weight)
    # One unsigned comparison checks both leaves' sizes.
    leaf_room = node.weight - 2 * min_leaf
    for row in range(1, node.stop - node.start):
        key, following = following, load(work.block, row)
        weight = key & MAX_WEIGHT
        left += weight
        code = (key & payload_mask) >> WEIGHT_BITS
        carried, score = score_cut(criterion, summary, work, code, weight, carried, floats(left), whole)
        allowed = ((key ^ following) > payload_mask) & (left - min_leaf < leaf_room + 1)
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
