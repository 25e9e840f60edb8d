"""What follows from counting a column's ranks: midranks, rank sums and medians by class, and entropy."""

from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.runtime.compiling import entry_point, inlined
from rfselect.forest.runtime.records import Array

_MOST_COUNTED_IN_TURN = 8
"""With so few ranks each increment would wait for the last, and a vectorised pass per rank is quicker."""


class ByClass(NamedTuple):
    """Per column and class, over the samples in which the column is known."""

    sizes: Ints
    rank_sums: Floats
    """Of centred midranks."""
    middles: Ints
    """Two samples whose values average to the median."""


def centred_midranks(ranks: Array) -> Floats:
    """Ranks with ties averaged, less their mean, and 0 where missing. All are exact multiples of a half."""
    centred = np.empty(ranks.shape)
    _write_midranks(ranks, _counts_for(ranks), centred)
    return centred


def by_class(ranks: Array, starts: Ints) -> ByClass:
    """`starts` bounds each class's run of samples."""
    shape, counts = (len(ranks), len(starts) - 1), _counts_for(ranks)
    found = ByClass(np.empty(shape, np.int64), np.empty(shape), np.zeros((*shape, 2), np.int64))
    own, holder = np.zeros((2, len(counts)), np.uint32)
    _write_by_class(ranks, starts, counts, own, holder, found)
    return found


def entropies(ranks: Array) -> Floats:
    """In bits, with missing as one more value."""
    samples = ranks.shape[1]
    shares = np.arange(1, samples + 1) / samples
    bits = np.empty(len(ranks))
    _write_entropies(ranks, _counts_for(ranks), np.append(0, -shares * np.log2(shares)), bits)
    return bits


def _counts_for(ranks: Array) -> Ints:
    return np.empty(int(ranks.max(initial=0)) + 1, np.int64)


@inlined
def _count(column: Array, counts: Array) -> None:
    if len(counts) <= _MOST_COUNTED_IN_TURN:
        for rank in range(len(counts)):
            count = np.uint32(0)
            for sample in range(len(column)):
                count = np.uint32(count + (column[sample] == np.uint32(rank)))
            counts[rank] = count
        return
    for rank in range(len(counts)):
        counts[rank] = 0
    for sample in range(len(column)):
        counts[column[sample]] += 1


@inlined
def _doubled_midranks(column: Array, doubled: Array) -> None:
    """Per rank, twice its centred midrank: the known values below it, less those above it."""
    _count(column, doubled)
    below, doubled[0] = doubled[0] - len(column), 0
    for rank in range(1, len(doubled)):
        below, doubled[rank] = below + 2 * doubled[rank], below + doubled[rank]


@entry_point
def _write_midranks(ranks: Array, doubled: Array, centred: Array) -> None:
    for column in range(len(ranks)):
        _doubled_midranks(ranks[column], doubled)
        for sample in range(ranks.shape[1]):
            centred[column, sample] = doubled[ranks[column, sample]] / 2


@entry_point
def _write_by_class(
    ranks: Array, starts: Ints, doubled: Array, own: Array, holder: Array, found: ByClass
) -> None:
    for column in range(len(ranks)):
        values = ranks[column]
        _doubled_midranks(values, doubled)
        for label in range(len(starts) - 1):
            total, in_turn = 0, len(own) <= _MOST_COUNTED_IN_TURN
            if in_turn:
                _count(values[starts[label] : starts[label + 1]], own)
            for sample in range(np.uint32(starts[label]), np.uint32(starts[label + 1])):
                rank = values[sample]
                total += doubled[rank]
                if not in_turn:
                    own[rank] += 1
                holder[rank] = sample
            size, seen, lower, upper = starts[label + 1] - starts[label] - own[0], 0, 1, 1
            own[0] = 0
            for rank in range(1, len(own)):
                seen += own[rank]
                own[rank] = 0
                lower, upper = lower + (2 * seen < size), upper + (2 * seen <= size)
            found.sizes[column, label], found.rank_sums[column, label] = size, total / 2
            if size:
                found.middles[column, label, 0], found.middles[column, label, 1] = (
                    holder[lower],
                    holder[upper],
                )


@entry_point
def _write_entropies(ranks: Array, counts: Array, bits_by_count: Array, bits: Array) -> None:
    for column in range(len(ranks)):
        _count(ranks[column], counts)
        total = 0.0
        for rank in range(len(counts)):
            total += bits_by_count[np.uint32(counts[rank])]
        bits[column] = total
