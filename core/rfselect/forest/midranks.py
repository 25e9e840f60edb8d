"""What follows from counting a column's ranks: its midranks and its entropy."""

import numpy as np

from rfselect.data.dataset import Floats
from rfselect.forest.compiling import entry_point, inlined
from rfselect.forest.records import Array


def centred_midranks(ranks: Array) -> Floats:
    """Ranks with ties averaged, less their mean, and 0 where missing. All are exact multiples of a half."""
    centred = np.empty(ranks.shape)
    _write_midranks(ranks, np.empty(ranks.shape[1] + 1), centred)
    return centred


def entropies(ranks: Array) -> Floats:
    """In bits, with missing as one more value."""
    samples = ranks.shape[1]
    shares = np.arange(1, samples + 1) / samples
    bits = np.empty(len(ranks))
    _write_entropies(ranks, np.empty(samples + 1), np.append(0, -shares * np.log2(shares)), bits)
    return bits


@inlined
def _count(column: Array, counts: Array) -> None:
    for rank in range(len(counts)):
        counts[rank] = 0
    for sample in range(len(column)):
        counts[column[sample]] += 1


@entry_point
def _write_midranks(ranks: Array, counts: Array, centred: Array) -> None:
    for column in range(len(ranks)):
        _count(ranks[column], counts)
        below, counts[0] = (counts[0] - ranks.shape[1]) / 2, 0
        for rank in range(1, len(counts)):
            below, counts[rank] = below + counts[rank], below + counts[rank] / 2
        for sample in range(ranks.shape[1]):
            centred[column, sample] = counts[ranks[column, sample]]


@entry_point
def _write_entropies(ranks: Array, counts: Array, bits_by_count: Array, bits: Array) -> None:
    for column in range(len(ranks)):
        _count(ranks[column], counts)
        total = 0.0
        for rank in range(len(counts)):
            total += bits_by_count[np.uint32(counts[rank])]
        bits[column] = total
