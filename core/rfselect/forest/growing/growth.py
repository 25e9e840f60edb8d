"""Growing trees. This is written once, and compiled for each criterion and algorithm.

Several trees grow at once, and their nodes share the lanes of each block. Every node has a random stream of
its own, so a tree does not depend on those beside it.
"""

import numpy as np

from rfselect.forest.growing.algorithms import Algorithm, pick_candidates, plan_candidates
from rfselect.forest.growing.bagging import Bagging, draw_bag, sample_of
from rfselect.forest.growing.criteria import Criterion, can_differ, gain_of, summarise
from rfselect.forest.growing.node_queue import FIRST_NODE, LEAVES, NO_NODE, add_waiting, take_largest
from rfselect.forest.growing.search import search_block
from rfselect.forest.growing.splitting import Sides, partition, write_rule
from rfselect.forest.runtime.compiling import entry_point, inlined, signed
from rfselect.forest.runtime.records import (
    LEAF,
    NO_SCORE,
    Array,
    Columns,
    GrowthLimits,
    Record,
    Trees,
    Workspace,
)
from rfselect.forest.runtime.streams import mix, tree_state
from rfselect.forest.simd.memory import lane_count


@entry_point
def grow_trees(
    algorithm: Algorithm, criterion: Criterion, columns: Columns, bagging: Bagging, limits: GrowthLimits,
    seed: np.uint64, first_tree: int, count: int, trees: Trees, work: Workspace, gains: Array,
) -> None:  # fmt: skip
    """Add up by column the gains of `count` trees from number `first_tree`. Fill `trees` if they are kept."""
    listed = 0
    for first in range(0, count, limits.trees_at_once):
        together, stop = min(limits.trees_at_once, count - first), 0
        for tree in range(together):
            state = tree_state(seed, first_tree + first + tree)
            drawn, start = trees.drawn[(first + tree) * limits.keeps_trees], stop
            stop, weight = draw_bag(bagging, state, start, drawn, work)
            _add_node(criterion, FIRST_NODE + tree, start, stop, weight, 0, mix(state), limits, work)
        used, largest, unfinished = FIRST_NODE + together, len(work.waiting) - 1, 0
        while True:
            searches, largest = _deal_lanes(algorithm, criterion, columns, unfinished, largest, limits, work)
            if searches == 0:
                break
            search_block(algorithm, criterion, columns, searches, limits, work)
            if work.stop[0]:
                return
            unfinished = 0
            for at in range(searches):
                search = work.searches[np.uint32(at)]
                if search.remaining and search.score < search.enough:
                    work.searches[np.uint32(unfinished)] = search
                    unfinished += 1
                elif search.score != NO_SCORE:
                    gain = gain_of(criterion, search.score * search.gain_per_score, limits.smoothed)
                    gains[search.column] += gain
                    node = work.nodes[search.node]
                    node.column, node.left, node.gain = search.column, used, gain
                    sides = partition(criterion, columns, search, limits, work)
                    if limits.keeps_trees:
                        listed = write_rule(
                            columns, search, sides, limits.cuts_midway, trees.levels, listed, work
                        )
                    largest = max(largest, _add_children(criterion, node, search, sides, limits, work))
                    used += 2
        for tree in range(together * limits.keeps_trees):
            _keep_tree(work.nodes, FIRST_NODE + tree, trees, first + tree)


@inlined
def _deal_lanes(
    algorithm: Algorithm, criterion: Criterion, columns: Columns, unfinished: int, largest: int,
    limits: GrowthLimits, work: Workspace,
) -> tuple[int, int]:  # fmt: skip
    """Fill the lanes with candidates of the unfinished searches, and then of the largest waiting nodes.

    Returns the number of searches, and a size that no waiting node exceeds.
    """
    count, lane, smallest = 0, 0, LEAVES if limits.keeps_trees else LEAVES + 1
    while lane < lane_count(work):
        search = work.searches[np.uint32(count)]
        if count >= unfinished:
            index, largest = take_largest(largest, smallest, work)
            if index == NO_NODE:
                break
            node = work.nodes[index]
            search.node, search.start, search.rows = index, node.start, signed(node.stop) - node.start
            search.weight, search.min_leaf = node.weight, limits.min_leaf_size
            search.state, search.score = node.seed, NO_SCORE
            # A leaf is summed up only for its value.
            if not summarise(criterion, node, search, limits, work) or largest == LEAVES:
                continue
            if not plan_candidates(algorithm, criterion, columns, search, limits, work):
                continue
        search.lane, search.best_lane = lane, -1
        pick_candidates(algorithm, columns, search, lane_count(work) - lane, work)
        lane, count = lane + search.count, count + 1
    return count, largest


@inlined
def _add_children(
    criterion: Criterion, node: Record, search: Record, sides: Sides, limits: GrowthLimits, work: Workspace
) -> int:
    """Returns the greater of their sizes."""
    start, middle, stop = sides.start, sides.start + search.position, sides.start + search.rows
    left, right, depth = sides.left_weight, search.weight - sides.left_weight, node.depth + 1
    return max(
        _add_node(criterion, node.left, start, middle, left, depth, mix(node.seed), limits, work),
        _add_node(criterion, node.left + 1, middle, stop, right, depth, mix(~node.seed), limits, work),
    )


@inlined
def _add_node(
    criterion: Criterion, index: int, start: int, stop: int, weight: int, depth: int, seed: np.uint64,
    limits: GrowthLimits, work: Workspace,
) -> int:  # fmt: skip
    """Returns the list that it waits in. Half of all nodes are leaves, so a branch would mispredict."""
    node = work.nodes[np.uint32(index)]
    node.column, node.left, node.levels_stop = LEAF, 0, 0
    node.start, node.stop, node.weight, node.depth, node.seed = start, stop, weight, depth, seed
    first, last = sample_of(work.entries[np.uint32(start)]), sample_of(work.entries[np.uint32(stop - 1)])
    large = (weight > limits.min_node_size) & (weight >= 2 * limits.min_leaf_size)
    size = (stop - start) * (large & (depth < limits.max_depth) & can_differ(criterion, first, last))
    add_waiting(index, size, work)
    return int(size)


@inlined
def _keep_tree(nodes: Array, root: int, trees: Trees, tree: int) -> None:
    """Copy a tree level by level. Copying children for a leaf too, to be written over, saves a branch."""
    kept, current = trees.nodes, trees.roots[tree]
    kept[current], used = nodes[root], current + 1
    while current < used:
        node = kept[np.uint64(current)]
        kept[np.uint64(used)], kept[np.uint64(used + 1)] = nodes[node.left], nodes[node.left + 1]
        node.left = used
        current, used = current + 1, used + 2 * (node.column != LEAF)
    trees.roots[tree + 1] = used
