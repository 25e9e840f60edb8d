"""Permutation importance. Only the columns that a tree uses can matter, and only samples that meet them."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.compiling import entry_point, inlined
from rfselect.forest.conditioning import Conditioning, donors_within_cells, mark_cells
from rfselect.forest.losses import Loss, change_prediction, loss_divisor
from rfselect.forest.records import LEAF, Array, Columns, Trees
from rfselect.forest.routing import goes_left, route_out_of_bag
from rfselect.forest.streams import below, tree_state

_END = -1


class Permuting(NamedTuple):
    """One thread's scratch memory."""

    stream: Array
    samples: Array
    predicted: Array
    """Per sample."""
    donors: Array
    moved: Array
    moved_from: Array
    done_for: Array
    """Per sample, the last of the tree's columns that was permuted for it."""
    used: Array
    first_node: Array
    """Per column, the head of the list of the tree's nodes that split on it, or -1."""
    next_node: Array


@entry_point
def add_permutation_losses(
    columns: Columns, trees: Trees, loss: Loss, conditioning: Conditioning | None, seed: np.uint64,
    first_tree: int, work: Permuting, totals: Array,
) -> None:  # fmt: skip
    """Add each tree's rise in out-of-bag loss to `totals[0]`, and its square to `totals[1]`, by column."""
    for tree in range(len(trees.drawn)):
        work.stream[0] = tree_state(~seed, first_tree + tree)
        count = route_out_of_bag(columns.ranks, trees, tree, work.samples, work.predicted)
        out_of_bag = work.samples[:count]
        divisor = loss_divisor(loss, out_of_bag)
        if divisor == 0:
            continue
        root = trees.roots[tree]
        used = work.used[: _list_nodes_by_column(trees.nodes, root, trees.roots[tree + 1], work)]
        for at in range(count):
            work.donors[at] = out_of_bag[at]
            work.done_for[out_of_bag[at]] = _END
        if conditioning is not None:
            mark_cells(columns, trees, root, used, work.first_node, work.next_node, out_of_bag, conditioning)
        for slot in range(len(used)):
            if conditioning is not None:
                donors_within_cells(columns, used, slot, out_of_bag, conditioning, work.stream, work.donors)
            rise = _rise(columns.ranks, trees, root, used[slot], loss, out_of_bag, conditioning is None, work)
            totals[0, used[slot]] += rise / divisor
            totals[1, used[slot]] += (rise / divisor) ** 2
        for column in used:
            work.first_node[column] = _END


@inlined
def _list_nodes_by_column(nodes: Array, root: int, stop: int, work: Permuting) -> int:
    """Each list has parents before children. Returns the number of columns used."""
    count = 0
    for index in range(stop - 1, root - 1, -1):
        column = nodes[index].column
        if column != LEAF:
            work.used[count] = column
            count += work.first_node[column] == _END
            work.next_node[index - root] = work.first_node[column]
            work.first_node[column] = index
    return count


@inlined
def _rise(
    ranks: Array, trees: Trees, root: int, column: int, loss: Loss, out_of_bag: Array, draw_donors: bool,
    work: Permuting,
) -> float:  # fmt: skip
    """The rise in summed loss when each sample that meets `column` takes a donor's value in it."""
    rise, moved, undrawn, index = 0.0, 0, len(out_of_bag), work.first_node[column]
    while index != _END:
        node = trees.nodes[index]
        for at in range(np.uint32(node.start), np.uint32(node.stop)):
            sample = out_of_bag[at]
            if work.done_for[sample] == column:
                continue
            work.done_for[sample] = column
            donor = work.donors[at]
            if draw_donors:
                choice = below(work.stream, undrawn)
                undrawn -= 1
                donor = work.donors[choice]
                work.donors[choice], work.donors[undrawn] = work.donors[undrawn], donor
            value = _descend(ranks, trees.nodes, trees.levels, index, sample, column, donor)
            work.moved[moved], work.moved_from[moved] = sample, work.predicted[sample]
            moved += 1
            rise += change_prediction(loss, out_of_bag, work.predicted, sample, value)
        index = work.next_node[index - root]
    for at in range(moved):
        work.predicted[work.moved[at]] = work.moved_from[at]
    return rise


@inlined
def _descend(
    ranks: Array, nodes: Array, levels: Array, index: int, sample: int, column: int, donor: int
) -> float:
    node = nodes[np.uint32(index)]
    while node.column != LEAF:
        rank = ranks[np.uint32(node.column), donor if node.column == column else sample]
        node = nodes[np.uint32(node.left + 1 - goes_left(node, rank, levels))]
    return float(node.value)
