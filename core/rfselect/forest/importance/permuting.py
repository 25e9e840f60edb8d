"""Permutation importance. Only the columns that a tree uses can matter, and only samples that meet them."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.importance.conditioning import Conditioning, donors_within_cells, mark_cells
from rfselect.forest.importance.losses import Loss, change_prediction, loss_divisor
from rfselect.forest.importance.routing import goes_left, route_out_of_bag
from rfselect.forest.runtime.compiling import entry_point, inlined, signed
from rfselect.forest.runtime.records import LEAF, Array, Columns, Trees
from rfselect.forest.runtime.streams import below, tree_state
from rfselect.forest.simd.memory import scratch

_END = -1
_SUM, _SUM_OF_SQUARES = range(2)
_DETOUR = np.dtype(
    [("sample", np.uint32), ("donor", np.uint32), ("node", np.uint32), ("was", np.float64)], align=True
)


class Permuting(NamedTuple):
    """One thread's scratch memory."""

    stream: Array
    samples: Array
    predicted: Array
    """Per sample."""
    donors: Array
    donor_of: Array
    detours: Array
    descending: Array
    done_for: Array
    """Per sample, the last of the tree's columns that was permuted for it."""
    used: Array
    first_node: Array
    """Per column, the head of the list of the tree's nodes that split on it, or -1."""
    next_node: Array
    stop: Array
    """As in `Workspace`."""


def new_permuting(width: int, samples: int, most_nodes: int, stop: Array) -> Permuting:
    return Permuting(
        stream=scratch(1, np.uint64),
        samples=scratch(samples, np.uint32),
        predicted=scratch(samples),
        donors=scratch(samples, np.uint32),
        donor_of=scratch(samples, np.uint32),
        detours=scratch(samples + 1, _DETOUR),
        descending=scratch(samples, np.uint32),
        done_for=scratch(samples, np.int32),
        used=scratch(most_nodes, np.int32),
        first_node=np.full(width, _END, np.int32),
        next_node=scratch(most_nodes, np.int32),
        stop=stop,
    )


@entry_point
def add_permutation_losses(
    columns: Columns, trees: Trees, loss: Loss, conditioning: Conditioning | None, seed: np.uint64,
    first_tree: int, work: Permuting, totals: Array,
) -> None:  # fmt: skip
    """Add each tree's rise in out-of-bag loss, and its square, to the two rows of `totals`, by column."""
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
            if work.stop[0]:
                return
            if conditioning is not None:
                donors_within_cells(columns, used, slot, out_of_bag, conditioning, work.stream, work.donors)
            moved = _divert(columns.ranks, trees, root, used[slot], out_of_bag, conditioning is None, work)
            _descend(columns.ranks, trees, used[slot], moved, work)
            rise = _rise(trees.nodes, moved, loss, out_of_bag, work)
            totals[_SUM, used[slot]] += rise / divisor
            totals[_SUM_OF_SQUARES, used[slot]] += (rise / divisor) ** 2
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
def _divert(
    ranks: Array, trees: Trees, root: int, column: int, out_of_bag: Array, draw_donors: bool, work: Permuting
) -> int:
    """List the samples that leave their path once they take a donor's value in `column`. Counts them."""
    moved, undrawn, index, own = np.uint32(0), len(out_of_bag), work.first_node[column], ranks[column]
    while index != _END:
        node = trees.nodes[index]
        middle = trees.nodes[node.left].stop
        for at in range(node.start, node.stop):
            sample = out_of_bag[at]
            if work.done_for[sample] != column:
                donor = work.donors[at]
                if draw_donors:
                    choice = below(work.stream, undrawn)
                    undrawn -= 1
                    donor = work.donors[choice]
                    work.donors[choice], work.donors[undrawn] = work.donors[undrawn], donor
                work.done_for[sample], work.donor_of[sample] = column, donor
            donor = work.donor_of[sample]
            left = goes_left(node, own[donor], trees.levels)
            leaves = left != (at < middle)
            detour = work.detours[moved]
            detour.sample, detour.donor, detour.node = sample, donor, node.left + 1 - left
            # Its own value keeps it on its old path, so that it is listed once.
            work.donor_of[sample], moved = sample if leaves else donor, np.uint32(moved + leaves)
        index = work.next_node[index - root]
    return signed(moved)


@inlined
def _descend(ranks: Array, trees: Trees, column: int, moved: int, work: Permuting) -> None:
    """Take the detours to their leaves, a level at a time, so that their waits for memory overlap."""
    count = np.uint32(0)
    for slot in range(moved):
        work.descending[count] = slot
        count = np.uint32(count + (trees.nodes[work.detours[slot].node].column != LEAF))
    while count:
        going = np.uint32(0)
        for at in range(count):
            slot = work.descending[at]
            detour = work.detours[slot]
            node = trees.nodes[detour.node]
            rank = ranks[np.uint32(node.column), detour.donor if node.column == column else detour.sample]
            detour.node = node.left + 1 - goes_left(node, rank, trees.levels)
            work.descending[going] = slot
            going = np.uint32(going + (trees.nodes[detour.node].column != LEAF))
        count = going


@inlined
def _rise(nodes: Array, moved: int, loss: Loss, out_of_bag: Array, work: Permuting) -> float:
    """The rise in summed loss from the detours."""
    rise = 0.0
    for slot in range(moved):
        detour = work.detours[slot]
        detour.was = work.predicted[detour.sample]
        rise += change_prediction(loss, out_of_bag, work.predicted, detour.sample, nodes[detour.node].value)
    for slot in range(moved):
        work.predicted[work.detours[slot].sample] = work.detours[slot].was
    return rise
