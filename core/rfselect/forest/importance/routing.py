"""Passing out-of-bag samples down a grown tree."""

import numpy as np

from rfselect.forest.runtime.compiling import entry_point, inlined, kernel
from rfselect.forest.runtime.records import LEAF, Array, Record, Trees

_SUM, _COUNT = range(2)
"""The columns of the votes for a numeric outcome."""


@inlined
def goes_left(node: Record, rank: int, levels: Array) -> bool:
    if node.levels_stop:
        return bool(is_listed(levels, node.levels_start, node.levels_stop, rank) != node.default_left)
    return bool(rank <= node.cut if rank else node.default_left)


@kernel
def is_listed(levels: Array, start: int, stop: int, level: int) -> bool:
    while stop - start > 1:
        middle = (start + stop) >> 1
        start, stop = (middle, stop) if levels[middle] <= level else (start, middle)
    return bool(levels[start] == level)


@kernel
def route_out_of_bag(ranks: Array, trees: Trees, tree: int, samples: Array, predicted: Array) -> int:
    """List, count and predict the samples that the tree did not draw. Each node gets its range of them."""
    count = 0
    for sample in range(trees.drawn.shape[1]):
        samples[count] = sample
        count += trees.drawn[tree, sample] == 0
    nodes = trees.nodes
    root = nodes[trees.roots[tree]]
    root.start, root.stop = 0, count
    for index in range(trees.roots[tree], trees.roots[tree + 1]):
        node = nodes[index]
        if node.column == LEAF:
            for at in range(np.uint32(node.start), np.uint32(node.stop)):
                predicted[samples[at]] = node.value
            continue
        column, middle = ranks[node.column], np.uint32(node.start)
        for at in range(np.uint32(node.start), np.uint32(node.stop)):
            sample = samples[at]
            samples[at], samples[middle] = samples[middle], sample
            middle = np.uint32(middle + goes_left(node, column[sample], trees.levels))
        left, right = nodes[node.left], nodes[node.left + 1]
        left.start, left.stop, right.start, right.stop = node.start, middle, middle, node.stop
    return count


@entry_point
def add_votes(
    ranks: Array, trees: Trees, by_class: bool, samples: Array, predicted: Array, votes: Array
) -> None:
    """Add each out-of-bag prediction to its sample's row: a count per class, or else their sum and number."""
    for tree in range(len(trees.drawn)):
        for at in range(route_out_of_bag(ranks, trees, tree, samples, predicted)):
            sample = samples[at]
            if by_class:
                votes[sample, int(predicted[sample])] += 1
            else:
                votes[sample, _SUM] += predicted[sample]
                votes[sample, _COUNT] += 1
