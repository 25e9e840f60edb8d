"""Growing trees. This is written once, and compiled for each criterion and kind of forest.

Several trees grow at once, and their nodes share the lanes of each block. Every node has a random stream of
its own, so a tree does not depend on those beside it.
"""

import numpy as np

from rfselect.forest.bagging import Bagging, draw_bag, sample_of
from rfselect.forest.compiling import entry_point, inlined
from rfselect.forest.criteria import Criterion, can_differ, gain_of, summarise
from rfselect.forest.kinds import Kind, pick_candidates, plan_candidates
from rfselect.forest.memory import lane_count
from rfselect.forest.records import (
    LEAF,
    NO_SCORE,
    Array,
    Columns,
    Limits,
    Record,
    Trees,
    Workspace,
)
from rfselect.forest.search import search_block
from rfselect.forest.splitting import partition, write_rule
from rfselect.forest.streams import mix, tree_state
from rfselect.forest.waiting import LEAVES, NO_NODE, add_waiting, take_largest


@entry_point
def grow_trees(
    kind: Kind, criterion: Criterion, columns: Columns, bagging: Bagging, limits: Limits, seed: np.uint64,
    first_tree: int, count: int, trees: Trees, work: Workspace, gains: Array,
) -> None:  # fmt: skip
    """Add up by column the gains of `count` trees from number `first_tree`, and fill `trees` if it is kept."""
    listed = 0
    for first in range(0, count, limits.trees_at_once):
        together, stop = min(limits.trees_at_once, count - first), 0
        for tree in range(together):
            state = tree_state(seed, first_tree + first + tree)
            drawn, start = trees.drawn[(first + tree) * limits.keeps_trees], stop
            stop, weight = draw_bag(bagging, state, start, drawn, work)
            _add_node(criterion, 1 + tree, start, stop, weight, 0, mix(state), limits, work)
        listed = _grow_from_roots(
            kind, criterion, columns, 1 + together, limits, trees.levels, listed, work, gains
        )
        for tree in range(together * limits.keeps_trees):
            _keep_tree(work.nodes, 1 + tree, trees, first + tree)


@inlined
def _grow_from_roots(
    kind: Kind, criterion: Criterion, columns: Columns, used: int, limits: Limits, levels: Array, listed: int,
    work: Workspace, gains: Array,
) -> int:  # fmt: skip
    """`used` nodes and `listed` levels are taken. Returns how many levels are afterwards."""
    size, unfinished, lanes = len(work.waiting) - 1, 0, lane_count(work)
    smallest = LEAVES if limits.keeps_trees else LEAVES + 1
    work.waiting[LEAVES] = work.waiting[LEAVES] if limits.keeps_trees else NO_NODE
    while True:
        count = lane = 0
        while lane < lanes:
            search = work.searches[np.uint32(count)]
            if count >= unfinished:
                index, size = take_largest(size, smallest, work)
                if index == NO_NODE:
                    break
                node = work.nodes[index]
                _open(search, index, node, limits)
                if not summarise(criterion, node, search, limits, work) or size == LEAVES:
                    continue
                if not plan_candidates(kind, criterion, columns, search, limits, work):
                    continue
            search.lane, search.best_lane = lane, -1
            pick_candidates(kind, columns, search, lanes - lane, work)
            lane, count = lane + search.count, count + 1
        if count == 0:
            return listed
        search_block(criterion, columns, count, limits, work)
        unfinished = 0
        for at in range(count):
            search = work.searches[np.uint32(at)]
            if search.remaining and search.score < search.enough:
                work.searches[np.uint32(unfinished)] = search
                unfinished += 1
            elif search.score != NO_SCORE:
                node = work.nodes[search.node]
                gain = gain_of(criterion, search.score * search.gain_per_score, limits.smoothed)
                gains[search.column] += gain
                start, left_weight, level_count = partition(criterion, columns, search, limits, work)
                if limits.keeps_trees:
                    node.column, node.left, node.gain = search.column, used, gain
                    listed = write_rule(
                        columns,
                        node,
                        search,
                        left_weight,
                        level_count,
                        kind.cuts_midway,
                        levels,
                        listed,
                        work,
                    )
                middle, depth = start + search.position, node.depth + 1
                left = _add_node(
                    criterion, used, start, middle, left_weight, depth, mix(node.seed), limits, work
                )
                right = _add_node(
                    criterion, used + 1, middle, start + search.rows, search.weight - left_weight, depth,
                    mix(~node.seed), limits, work,
                )  # fmt: skip
                size, used = max(size, left, right), used + 2


@inlined
def _open(search: Record, index: int, node: Record, limits: Limits) -> None:
    search.node, search.start, search.rows = index, node.start, np.int64(node.stop) - np.int64(node.start)
    search.weight, search.min_leaf = node.weight, limits.min_leaf_size
    search.state, search.score = node.seed, NO_SCORE


@inlined
def _add_node(
    criterion: Criterion, index: int, start: int, stop: int, weight: int, depth: int, seed: np.uint64,
    limits: Limits, work: Workspace,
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
    """Copy a tree level by level. A leaf's children are copied too, and written over, which saves a branch."""
    kept, current = trees.nodes, trees.roots[tree]
    kept[current], used = nodes[root], current + 1
    while current < used:
        node = kept[np.uint64(current)]
        kept[np.uint64(used)], kept[np.uint64(used + 1)] = nodes[node.left], nodes[node.left + 1]
        node.left = used
        current, used = current + 1, used + 2 * (node.column != LEAF)
    trees.roots[tree + 1] = used
