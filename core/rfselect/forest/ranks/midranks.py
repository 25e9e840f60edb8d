"""What follows from counting a column's ranks: midranks, rank sums and medians by class, and entropy."""

from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.runtime.compiling import entry_point, inlined, signed
from rfselect.forest.runtime.records import Array

_MOST_COUNTED_IN_TURN = 8
"""With so few ranks each increment would wait for the last, and a vectorised pass per rank is quicker."""


class ByRun(NamedTuple):
    """Per column and run of samples, over those in which the column is known."""

    sizes: Ints
    rank_sums: Floats
    """Of centred midranks."""
    middles: Ints
    """Two samples whose values average to the median, if those were asked for."""


def centred_midranks(ranks: Array) -> Floats:
    """Ranks with ties averaged, less their mean, and 0 where missing. All are exact multiples of a half."""
    centred = np.empty(ranks.shape)
    _write_midranks(ranks, _counts_for(ranks), centred)
    return centred


def by_run(ranks: Array, starts: Ints, with_middles: bool) -> ByRun:
    """`starts` bounds each run. The middles cost a step for every rank and run."""
    shape, counts = (len(ranks), len(starts) - 1), _counts_for(ranks)
    found = ByRun(np.empty(shape, np.int64), np.empty(shape), np.zeros((*shape, 2 * with_middles), np.int64))
    _write_by_run(ranks, starts, counts, np.zeros(len(counts), np.int64), found)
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
def _write_by_run(ranks: Array, starts: Ints, doubled: Array, counts: Array, found: ByRun) -> None:
    with_middles = found.middles.shape[2] > 0
    for column in range(len(ranks)):
        _doubled_midranks(ranks[column], doubled)
        for run in range(len(starts) - 1):
            own, total, size = ranks[column, starts[run] : starts[run + 1]], 0, 0
            if with_middles:
                _count(own, counts)
                size, seen, lower, upper = len(own) - counts[0], 0, 1, 1
                for rank in range(1, len(counts)):
                    seen, total = seen + counts[rank], total + counts[rank] * doubled[rank]
                    lower, upper = lower + (2 * seen < size), upper + (2 * seen <= size)
                for side in range(2 * (size > 0)):
                    found.middles[column, run, side] = starts[run] + _place_of(upper if side else lower, own)
            else:
                for sample in range(len(own)):
                    total, size = total + doubled[own[sample]], size + (own[sample] > 0)
            found.sizes[column, run], found.rank_sums[column, run] = size, total / 2


@inlined
def _place_of(rank: int, column: Array) -> int:
    """The last. Going through all is quicker than stopping at the first, since it can be vectorised."""
    place = np.uint32(0)
    for sample in range(len(column)):
        place = max(place, np.uint32(sample if column[sample] == np.uint32(rank) else 0))
    return signed(place)


@entry_point
def _write_entropies(ranks: Array, counts: Array, bits_by_count: Array, bits: Array) -> None:
    for column in range(len(ranks)):
        _count(ranks[column], counts)
        total = 0.0
        for rank in range(len(counts)):
            total += bits_by_count[np.uint32(counts[rank])]
        bits[column] = total
