"""The best splits in a block, whose lanes each hold one candidate column of one node."""

import numpy as np

from rfselect.forest.growing.algorithms import Algorithm, fill_block
from rfselect.forest.growing.categories import discount_levels, fill_places
from rfselect.forest.growing.criteria import Criterion, Totals, level_orderings, score_cut, spread_channels
from rfselect.forest.growing.filling import own_lanes
from rfselect.forest.runtime.compiling import inlined, signed
from rfselect.forest.runtime.records import (
    CATEGORICAL,
    HAS_MISSING,
    MIN_LEAF,
    MISSING_LAST,
    NO_SCORE,
    SECOND,
    WHOLE,
    Columns,
    GrowthLimits,
    Workspace,
)
from rfselect.forest.simd.lanes import (
    VECTOR_BYTES,
    Lanes,
    fill_from,
    filled,
    first_greatest,
    floats,
    greater,
    load,
    load_like,
    store,
    where,
)
from rfselect.forest.simd.memory import cells_from, lane_count
from rfselect.forest.simd.sorting import LAST_KEY, sort_lanes


@inlined
def search_block(
    algorithm: Algorithm, criterion: Criterion, columns: Columns, count: int, limits: GrowthLimits,
    work: Workspace,
) -> None:  # fmt: skip
    """Update the best split of the first `count` searches."""
    block, like, step = work.block, load(work.block, 0), 1 << limits.rank_shift
    heaviest, channels, largest_leaf = 0, 0, 0
    for at in range(count):
        search = work.searches[np.uint32(at)]
        heaviest, channels = max(heaviest, search.weight), max(channels, search.channels)
        largest_leaf = max(largest_leaf, search.min_leaf)
        for row, value in ((WHOLE, search.weight), (SECOND, search.second), (MIN_LEAF, search.min_leaf)):
            fill_from(cells_from(work.lane_totals, row * lane_count(work) + search.lane), like, value)
    traits, orderings = 0, 1
    for at in range(count):
        search = work.searches[np.uint32(at)]
        spread_channels(search, channels, work)
        search.all_categories = not limits.plain
        for lane in range(search.lane, search.lane + search.count * (not limits.plain)):
            own = columns.traits[work.picked[lane]]
            traits, search.all_categories = traits | own, search.all_categories and own & CATEGORICAL > 0
            orderings = max(orderings, level_orderings(criterion, search) * (own & CATEGORICAL > 0))
    rows, padded = fill_block(algorithm, columns, count, limits, work)
    totals = Totals(load(work.lane_totals, WHOLE), load(work.lane_totals, SECOND), heaviest, channels)
    for attempt in range(orderings + (traits & HAS_MISSING)):
        if work.stop[0]:
            break
        ordering = attempt if attempt < orderings else MISSING_LAST
        if ordering == MISSING_LAST:
            # Rank 0 wraps round to the top, which sends the missing values right.
            for row in range(rows):
                keys = load(block, row)
                store(block, row, where(keys == LAST_KEY, keys, keys - step))
        elif traits & CATEGORICAL:
            for at in range(count):
                fill_places(criterion, columns, work.searches[at], ordering, limits.rank_shift, work)
        sort_lanes(block, rows, work.sorter)
        scores, positions = _scan(criterion, totals, rows, padded or largest_leaf > 1, limits, work)
        store(work.scores, 0, scores)
        store(work.positions, 0, positions)
        for at in range(count):
            if limits.smoothed and traits & CATEGORICAL:
                discount_levels(work.searches[at], work)
            _keep_best(at, ordering, limits.rank_shift, work)


@inlined
def _scan(
    criterion: Criterion,
    totals: Totals,
    rows: int,
    checks_leaves: bool,
    limits: GrowthLimits,
    work: Workspace,
) -> tuple[Lanes, Lanes]:
    """Score every cut of the sorted lanes. Gives each lane's score, and the rows before its best cut."""
    following = load(work.block, 0)
    left = carried = passed = position = filled(following, 0)
    total = cuts = floats(left)
    best = filled(total, NO_SCORE)
    for channel in range(totals.most_channels):
        store(work.tallies, channel, floats(left))
    payload_mask, min_leaf = (1 << limits.rank_shift) - 1, load(work.lane_totals, MIN_LEAF)
    # One unsigned comparison checks both leaves' sizes, which also rules out a cut before a lane's padding.
    leaf_room = totals.whole - min_leaf - min_leaf + 1
    for row in range(1, rows):
        key, following = following, load(work.block, row)
        weight = key & (1 << limits.weight_bits) - 1
        left, passed = left + weight, passed + 1
        code = (key & payload_mask) >> limits.weight_bits
        carried, score = score_cut(criterion, totals, limits, work, code, weight, carried, left)
        allowed = (key ^ following) > payload_mask
        if checks_leaves:
            allowed = allowed & (left - min_leaf < leaf_room)
        score = where(allowed, score, NO_SCORE)
        if limits.smoothed:
            total, cuts = where(score >= 0, total + score, total), where(score >= 0, cuts + 1, cuts)
        best, position = greater(score, best), where(score > best, passed, position)
    return where(cuts > 0, total / cuts, best) if limits.smoothed else best, position


@inlined
def _keep_best(at: int, ordering: int, shift: int, work: Workspace) -> None:
    search, like, lanes = work.searches[np.uint32(at)], load(work.block, 0), lane_count(work)
    lane = search.lane
    if search.count > 1:
        lane = first_greatest(where(own_lanes(search, like), load_like(work.scores, 0, like), -np.inf))
    score, keys = work.scores[0, np.uint32(lane)], cells_from(work.block, lane)
    position = max(1, signed(work.positions[0, np.uint32(lane)]))
    # The earlier lane wins a tie, whichever ordering found it. A loser goes to the spare, to save a branch.
    better = (score > search.score) | ((score == search.score) & (lane < search.best_lane))
    best = work.searches[np.uint32(lanes + better * (at - lanes))]
    undone, ranks = signed(ordering == MISSING_LAST), (1 << (8 * VECTOR_BYTES // lanes - shift)) - 1
    best.score, best.best_lane, best.column = score, lane, work.picked[np.uint32(lane)]
    best.low = ((signed(keys[(position - 1) * lanes]) >> shift) + undone) & ranks
    best.high = ((signed(keys[position * lanes]) >> shift) + undone) & ranks
    best.position, best.ordering = position, ordering
