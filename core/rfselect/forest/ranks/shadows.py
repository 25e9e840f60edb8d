"""Permuted copies of columns, which are unrelated to the outcome but respect batches and subjects."""

from typing import NamedTuple

import numpy as np

from rfselect.arrays import Ints
from rfselect.forest.runtime.compiling import entry_point, inlined, signed
from rfselect.forest.runtime.records import Array, Columns
from rfselect.forest.runtime.streams import below, tree_state
from rfselect.forest.simd.memory import scratch
from rfselect.forest.simd.transposing import new_ranks
from rfselect.problem.design import Design
from rfselect.threads import column_chunks, ordered_map

_CHEAPER_THAN_RANKING = 8
"""So a chunk can be this many times as large."""


class Exchange(NamedTuple):
    """The design's units, and the blocks within which they can trade places."""

    samples: Array
    """Unit after unit, block after block."""
    unit_starts: Array
    block_starts: Array


def exchange_of(design: Design) -> Exchange:
    units = design.units
    samples = np.lexsort((design.strata, units, design.blocks))
    unit_starts = np.flatnonzero(np.diff(units[samples], prepend=-1, append=-1))
    block_starts = np.flatnonzero(np.diff(design.blocks[samples[unit_starts[:-1]]], prepend=-1, append=-1))
    return Exchange(*(part.astype(np.uint32) for part in (samples, unit_starts, block_starts)))


def subset(columns: Columns, kept: Ints) -> Columns:
    ranks = new_ranks(len(kept), columns.ranks.shape[1], columns.ranks.dtype)
    ranks[:] = columns.ranks[kept]
    return columns._replace(ranks=ranks, traits=columns.traits[kept], source=columns.source[kept])


def permuted(columns: Columns, exchange: Exchange, seed: np.uint64, threads: int) -> Columns:
    """Every column under one permutation, which is the same as permuting the outcome."""
    return columns._replace(
        ranks=_extended(columns.ranks[:0], columns.ranks, 1, exchange, seed, True, threads)
    )


def shuffled(columns: Columns, exchange: Exchange, seed: np.uint64, threads: int, fewest: int) -> Array:
    """Each column's ranks under a permutation of its own, repeated until there are `fewest`."""
    ranks = columns.ranks
    return _extended(ranks[:0], ranks, -(-fewest // len(ranks)), exchange, seed, False, threads)


def with_shadows(columns: Columns, exchange: Exchange, seed: np.uint64, threads: int, fewest: int) -> Columns:
    """The columns and then their shadows, as `shuffled` makes them."""
    ranks = columns.ranks
    return _tiled(columns, _extended(ranks, ranks, -(-fewest // len(ranks)), exchange, seed, False, threads))


def with_permuted(
    columns: Columns, shadows: Array, exchange: Exchange, seed: np.uint64, threads: int
) -> Columns:
    """The columns and then these ranks, all under one permutation, which keeps their correlations."""
    return _tiled(columns, _extended(columns.ranks, shadows, 1, exchange, seed, True, threads))


def with_unstored_shadows(columns: Columns, exchange: Exchange, seed: np.uint64) -> Columns:
    """As `with_permuted` of the columns' own ranks, in half the memory. Only growth can read them."""
    samples = columns.ranks.shape[1]
    numbered = columns._replace(ranks=np.arange(samples, dtype=np.uint32)[None])
    (donors,) = permuted(numbered, exchange, seed, 1).ranks
    return columns._replace(
        traits=np.tile(columns.traits, 2), source=np.tile(columns.source, 2), donors=donors
    )


def _tiled(columns: Columns, ranks: Array) -> Columns:
    traits, source = (np.tile(part, len(ranks) // len(part)) for part in (columns.traits, columns.source))
    return columns._replace(ranks=ranks, traits=traits, source=source)


def _extended(
    kept: Array,
    originals: Array,
    copies: int,
    exchange: Exchange,
    seed: np.uint64,
    together: bool,
    threads: int,
) -> Array:
    """The ranks `kept`, and then permuted copies of `originals`."""
    count, samples = originals.shape
    ranks = new_ranks(len(kept) + copies * count, samples, originals.dtype)
    ranks[: len(kept)] = kept
    sets = ranks[len(kept) :].reshape(copies, count, samples)

    def fill(chunk: slice) -> None:
        own, stream = originals[chunk], scratch(1, np.uint64)
        units, donors = scratch((2, samples), np.uint32)
        for number, target in enumerate(sets[:, chunk]):
            first = 0 if together else number * count + chunk.start
            _write_shadows(own, exchange, seed, first, together, stream, units, donors, target)

    list(ordered_map(fill, column_chunks(count, samples // _CHEAPER_THAN_RANKING + 1), threads))
    return ranks


@entry_point
def _write_shadows(
    ranks: Array, exchange: Exchange, seed: np.uint64, first: int, together: bool, stream: Array,
    units: Array, donors: Array, shadows: Array,
) -> None:  # fmt: skip
    for column in range(len(shadows)):
        if column == 0 or not together:
            stream[0] = tree_state(seed, first + column)
            _draw_donors(exchange, stream, units, donors)
        own, shadow = ranks[column], shadows[column]
        for sample in range(len(donors)):
            shadow[sample] = own[donors[sample]]


@inlined
def _draw_donors(exchange: Exchange, stream: Array, units: Array, donors: Array) -> None:
    samples, starts = exchange.samples, exchange.unit_starts
    for block in range(len(exchange.block_starts) - 1):
        first = exchange.block_starts[block]
        for unit in range(first, exchange.block_starts[block + 1]):
            other = np.uint32(first + below(stream, unit - first + 1))
            units[unit] = units[other]
            units[other] = unit
    if len(starts) > len(samples):
        for unit in range(len(samples)):
            donors[samples[unit]] = samples[units[unit]]
        return
    for unit in range(len(starts) - 1):
        # A smaller donor's samples are used again in turn, which errs on the side of a wider null.
        first, size = starts[units[unit]], starts[units[unit] + 1] - starts[units[unit]]
        for at in range(starts[unit], starts[unit + 1]):
            donors[samples[at]] = samples[first + signed(at - starts[unit]) % signed(size)]
