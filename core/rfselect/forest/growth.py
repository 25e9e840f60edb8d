"""Growing trees. This is written once, and compiled for each criterion and kind of forest."""

import numpy as np

from rfselect.forest.bagging import Bagging, draw_bag
from rfselect.forest.categories import level_at
from rfselect.forest.compiling import entry_point, inlined, kernel
from rfselect.forest.criteria import Criterion, gain_of, summarise
from rfselect.forest.kinds import Kind, choose_split
from rfselect.forest.records import CATEGORICAL, LEAF, Array, Columns, Limits, Record, Trees, Workspace
from rfselect.forest.search import MISSING_LAST, NO_SCORE, order_levels
from rfselect.forest.sorting import sort_list
from rfselect.forest.streams import start_stream

_ABOVE_ALL = 2**32 - 1


@entry_point
def grow_trees(
    kind: Kind, criterion: Criterion, columns: Columns, bagging: Bagging, limits: Limits, seed: np.uint64,
    first_tree: int, trees: Trees, work: Workspace, gains: Array,
) -> None:  # fmt: skip
    """Fill `trees` with the forest's trees from number `first_tree`, and add up their gains by column."""
    nodes, used, listed, visit = trees.nodes, 0, 0, 0
    for tree in range(len(trees.drawn)):
        start_stream(work.stream, seed, first_tree + tree)
        entries, weight = draw_bag(bagging, trees.drawn[tree], work)
        trees.roots[tree] = current = used
        _start_node(nodes[used], 0, entries, weight, 0)
        used += 1
        while current < used:
            node = nodes[current]
            current += 1
            summary = summarise(criterion, node, limits, work)
            node.value = summary.value
            large = node.weight > limits.min_node_size and node.weight >= 2 * limits.min_leaf_size
            if not (summary.mixed and large and node.depth < limits.max_depth):
                continue
            visit += 1
            split = choose_split(kind, criterion, columns, node, summary, visit, limits, work)
            if split.score == NO_SCORE:
                continue
            node.column, node.left, node.cut = split.column, used, split.low
            node.gain = gain_of(criterion, split.score * summary.gain_per_score, limits.smoothed)
            gains[split.column] += node.gain
            ranks, levels = columns.ranks[split.column], 0
            if columns.traits[split.column] & CATEGORICAL:
                levels = order_levels(criterion, columns, split.column, node, summary, split.ordering, work)
            middle, left_weight, any_missing = _partition(
                ranks, node, levels > 0, split.ordering == MISSING_LAST, work
            )
            node.default_left = 2 * left_weight >= node.weight
            if levels:
                listed = _list_lighter_side(
                    node, levels, work.level_keys, work.level_places, trees.levels, listed
                )
            else:
                if any_missing:
                    node.default_left = split.ordering != MISSING_LAST
                if kind.cuts_midway:
                    node.cut = _midway(columns.values[columns.source[split.column]], split.low, split.high)
            _start_node(nodes[used], node.start, middle, left_weight, node.depth + 1)
            _start_node(nodes[used + 1], middle, node.stop, node.weight - left_weight, node.depth + 1)
            used += 2
    trees.roots[len(trees.drawn)] = used


@inlined
def _start_node(node: Record, start: int, stop: int, weight: int, depth: int) -> None:
    node.column, node.start, node.stop, node.weight, node.depth = LEAF, start, stop, weight, depth
    node.levels_start = node.levels_stop = 0


@inlined
def _partition(
    ranks: Array, node: Record, by_place: bool, missing_last: bool, work: Workspace
) -> tuple[int, int, bool]:
    """Move the entries that go left to the front, keeping their order, without a branch to mispredict."""
    samples, weights, spill = work.samples, work.weights, work.spill
    kept, spilled, left_weight, any_missing = np.uint32(node.start), np.uint32(0), 0, False
    cut = np.uint32(node.cut - missing_last)
    for at in range(np.uint32(node.start), np.uint32(node.stop)):
        sample, weight = samples[at], weights[at]
        rank = work.level_places[ranks[sample]] if by_place else ranks[sample]
        any_missing |= rank == 0
        left = np.uint32(rank - missing_last) <= cut
        samples[kept], weights[kept] = sample, weight
        spill[spilled] = (np.int64(sample) << 8) | weight
        kept, spilled = np.uint32(kept + left), np.uint32(spilled + 1 - left)
        left_weight += weight * left
    for index in range(spilled):
        samples[kept + index], weights[kept + index] = spill[index] >> 8, spill[index] & 255
    return int(np.int64(kept)), left_weight, any_missing


@kernel
def _list_lighter_side(
    node: Record, count: int, keys: Array, places: Array, levels: Array, listed: int
) -> int:
    """Levels that the node never saw then go with the heavier side."""
    node.levels_start = listed
    for index in range(count):
        if (places[level_at(keys, index)] <= node.cut) != node.default_left:
            levels[listed] = level_at(keys, index)
            listed += 1
    node.levels_stop = listed
    sort_list(levels, node.levels_start, listed)
    return listed


@kernel
def _midway(values: Array, low: int, high: int) -> int:
    """The last rank whose value is at most halfway between two in-bag values. Rank 0 is missing."""
    if low == 0 or high == 0:
        return _ABOVE_ALL if low else 0
    threshold = values[low] / 2 + values[high] / 2
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if values[middle] <= threshold else (low, middle)
    return low
