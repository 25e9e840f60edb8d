"""The grid of conditional permutation importance (Strobl et al. 2008).

A column is permuted only within the cells that a tree's cuts form on the columns associated with it.
A cell is named by a 64-bit sum of random numbers, one for each cut that the sample lies left of.
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.association import log_p_value, test_column
from rfselect.forest.importance.routing import goes_left
from rfselect.forest.runtime.compiling import entry_point, inlined, kernel, signed
from rfselect.forest.runtime.records import CATEGORICAL, WEIGHT_BITS, Array, Columns, Trees
from rfselect.forest.runtime.streams import below, mix
from rfselect.forest.simd.sorting import sort_list

_UNKNOWN, _INDEPENDENT, _ASSOCIATED = range(3)
_POSITION_BITS = 26
_POSITION_MASK = (1 << _POSITION_BITS) - 1


class Testing(NamedTuple):
    """Scratch memory for testing one column against others, over all samples."""

    response: Array
    entries: Array
    sums: Array
    keys: Array


class Conditioning(NamedTuple):
    """One thread's scratch memory."""

    log_alpha: float
    known: Array
    """The verdicts so far for each pair of columns. Empty where pairs are too many to come up again."""
    marks: Array
    """Per column of the tree and out-of-bag sample, that column's part of the cell's name."""
    cells: Array
    testing: Testing


def new_testing(samples: int) -> Testing:
    return Testing(
        np.empty(samples),
        np.empty(samples, np.uint32),
        np.zeros((samples + 1, 3)),
        np.empty(samples + 1, np.int64),
    )


@inlined
def mark_cells(
    columns: Columns, trees: Trees, root: int, used: Array, first_node: Array, next_node: Array,
    out_of_bag: Array, conditioning: Conditioning,
) -> None:  # fmt: skip
    for slot in range(len(used)):
        marks, ranks, index = conditioning.marks[slot], columns.ranks[used[slot]], first_node[used[slot]]
        for at in range(len(out_of_bag)):
            marks[at] = 0
        while index >= 0:
            node, mark = trees.nodes[index], signed(mix(np.uint64(index - root + 1)))
            for at in range(len(out_of_bag)):
                marks[at] += mark * goes_left(node, ranks[out_of_bag[at]], trees.levels)
            index = next_node[index - root]


@inlined
def donors_within_cells(
    columns: Columns, used: Array, slot: int, out_of_bag: Array, conditioning: Conditioning, stream: Array,
    donors: Array,
) -> None:  # fmt: skip
    """Give each out-of-bag sample a donor from its own cell, for the column `used[slot]`."""
    cells, known, column, count = conditioning.cells, conditioning.known, used[slot], len(out_of_bag)
    for at in range(count):
        cells[at] = 0
    tested = -1
    for other in range(len(used)):
        verdict = known[column, used[other]] if len(known) else _UNKNOWN
        if verdict == _UNKNOWN and other != slot:
            if tested < 0:
                tested = _take_as_response(columns, column, conditioning.testing)
            log_p = _test_against(columns, column, used[other], tested, conditioning.testing)
            verdict = _ASSOCIATED if log_p < conditioning.log_alpha else _INDEPENDENT
            if len(known):
                known[column, used[other]] = verdict
        if verdict == _ASSOCIATED:
            for at in range(count):
                cells[at] += conditioning.marks[other, at]
    for at in range(count):
        cells[at] = (cells[at] & ~_POSITION_MASK) | at
    sort_list(cells, 0, count)
    first = 0
    for index in range(count):
        if cells[index] >> _POSITION_BITS != cells[first] >> _POSITION_BITS:
            first = index
        at, swapped = (
            cells[index] & _POSITION_MASK,
            cells[first + below(stream, index - first + 1)] & _POSITION_MASK,
        )
        donors[at] = donors[swapped]
        donors[swapped] = out_of_bag[at]


@entry_point
def log_p_values_against(
    columns: Columns, column: int, others: Array, testing: Testing, log_p: Array
) -> None:
    tested = _take_as_response(columns, column, testing)
    for index in range(len(others)):
        log_p[index] = _test_against(columns, column, others[index], tested, testing)


@kernel
def _take_as_response(columns: Columns, column: int, testing: Testing) -> int:
    """List the samples in which the column is known, grouped by level if it is a category. Counts them."""
    ranks, values, count = columns.ranks[column], columns.values[columns.source[column]], 0
    for sample in range(len(ranks)):
        testing.response[sample] = values[ranks[sample]]
        testing.keys[count] = (signed(ranks[sample]) << _POSITION_BITS) | sample
        count += ranks[sample] > 0
    if columns.traits[column] & CATEGORICAL:
        sort_list(testing.keys, 0, count)
    for index in range(count):
        testing.entries[index] = ((testing.keys[index] & _POSITION_MASK) << WEIGHT_BITS) | 1
    return count


@inlined
def _test_against(columns: Columns, column: int, other: int, count: int, testing: Testing) -> float:
    test = test_column(
        columns, other, testing.response, columns.traits[column] & CATEGORICAL > 0, testing.entries[:count],
        testing.sums, testing.keys,
    )  # fmt: skip
    return log_p_value(test)
