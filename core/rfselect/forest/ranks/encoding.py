"""Turning each column into dense ranks, once. Trees never see a float."""

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.runtime.compiling import entry_point, inlined, signed
from rfselect.forest.runtime.records import CATEGORICAL, HAS_MISSING, Array, Columns
from rfselect.forest.simd.transposing import new_ranks
from rfselect.parts import Control
from rfselect.problem.adjustment import adjusted
from rfselect.problem.problem import Problem
from rfselect.threads import column_chunks, ordered_map

_MOST_COUNTED = 254
_GREATEST = np.finfo(np.float64).max


def encode(problem: Problem, with_values: bool, seed: int, control: Control) -> Columns:
    """The predictors in name order. `with_values` keeps what midway thresholds and association tests need."""
    ranks = new_ranks(problem.p, problem.n, np.dtype(np.uint8))
    values = np.empty((problem.p if with_values else 0, problem.n + 1))
    categorical = problem.predictors.many_levels[problem.columns]
    traits = (categorical * CATEGORICAL).astype(np.uint8)
    # Neighbours in the file are cheapest to read, but random tie-breaks must follow the names.
    adjusts = problem.design.adjusts
    order = np.arange(problem.p) if adjusts else np.argsort(problem.columns)

    def encode_chunk(chunk: slice) -> tuple[Columns, int]:
        raw = problem.read(order[chunk])
        if adjusts:
            own = adjusted(raw, problem.design, seed, chunk.start, dense_ranks)
            raw = np.where(categorical[order[chunk], None], raw, own)
        return _ranked(raw, with_values)

    most, chunks = 0, column_chunks(problem.p, problem.n)
    for chunk, (own, greatest) in zip(
        chunks, ordered_map(encode_chunk, chunks, control.threads), strict=True
    ):
        most, done, positions = max(most, greatest), order[: chunk.start], order[chunk]
        if np.min_scalar_type(most + 1) != ranks.dtype:
            narrow, ranks = ranks, new_ranks(problem.p, problem.n, np.min_scalar_type(most + 1))
            ranks[done] = narrow[done]
        ranks[positions] = own.ranks
        traits[positions] |= own.traits
        if with_values:
            values[positions, : greatest + 1] = own.values[:, : greatest + 1]
        control.on_progress(0.0)
    source, values = np.arange(problem.p, dtype=np.uint32), np.ascontiguousarray(values[:, : most + 1])
    return Columns(ranks, traits, source, values, source[:0])


def dense_ranks(values: Floats) -> Array:
    """Of each row, from 1, with 0 where missing."""
    return _ranked(np.ascontiguousarray(values), False)[0].ranks


def _ranked(raw: Floats, with_values: bool) -> tuple[Columns, int]:
    """With the greatest rank."""
    rows, samples = raw.shape
    ranks, nothing = new_ranks(rows, samples, np.min_scalar_type(samples + 1)), np.empty(0, np.uint32)
    encoded = Columns(
        ranks, np.zeros(rows, np.uint8), nothing, np.empty((rows * with_values, samples + 1)), nothing
    )
    counted = np.empty(rows, bool)
    most = _count_ranks(raw, np.empty(_MOST_COUNTED + 2, np.uint32), counted, encoded)
    if not counted.all():
        others = np.flatnonzero(~counted)
        most = max(most, _sort_ranks(raw[others] if counted.any() else raw, others, encoded))
    return encoded, most


@entry_point
def _count_ranks(raw: Floats, rank_of: Array, counted: Array, encoded: Columns) -> int:
    """Rank the columns of small whole numbers, such as genotypes, with no sort. Returns the greatest rank."""
    most = 0
    for column in range(len(raw)):
        own, greatest = raw[column], 0
        # Measurements fail at their first value, so the full check runs only where it is likely to pass.
        counted[column] = _slot(own[0]) >= 0 and _slot(own[len(own) // 2]) >= 0
        if not counted[column]:
            continue
        own_ranks, least = encoded.ranks[column], 1
        for sample in range(len(own)):
            slot = _slot(own[sample])
            own_ranks[sample], least, greatest = slot, min(least, slot), max(greatest, slot)
        counted[column] = least >= 0
        if not counted[column]:
            continue
        for slot in range(greatest + 1):
            rank_of[slot] = 0
        for sample in range(len(own)):
            rank_of[own_ranks[sample]] = 1
        encoded.traits[column] |= HAS_MISSING * (least == 0)
        rank = rank_of[0] = 0
        for slot in range(1, greatest + 1):
            if rank_of[slot]:
                rank += 1
                rank_of[slot] = rank
                if len(encoded.values):
                    encoded.values[column, rank] = slot - 1
        for sample in range(len(own) if rank < greatest else 0):
            own_ranks[sample] = rank_of[own_ranks[sample]]
        most = max(most, rank)
    return most


@inlined
def _slot(value: float) -> int:
    """1 more than a small whole number, 0 for a missing value, and -1 for anything else."""
    whole = np.int32(value if 0 <= value <= _MOST_COUNTED else -1.0)
    return signed(whole + 1 if (whole == value) & (whole >= 0) else 0 if value != value else -1)


def _sort_ranks(raw: Floats, positions: Ints, encoded: Columns) -> int:
    """Sorting values that carry their sample's number in their last bits is quicker than `argsort`.

    Only a column in which those bits mattered is sorted again. Returns the greatest rank.
    """
    mask, misordered = (1 << raw.shape[1].bit_length()) - 1, np.empty(len(raw), bool)
    finite = np.fmin(raw, _GREATEST)  # An infinity or NaN with a number in its last bits would not sort.
    numbered = np.maximum(finite, -_GREATEST, out=finite).view(np.int64)
    numbered &= ~mask
    numbered |= np.arange(raw.shape[1])
    finite.sort(axis=1)
    most = _write_ranks(raw, numbered, mask, positions, misordered, encoded)
    if not misordered.any():
        return most
    raw, positions = raw[misordered], positions[misordered]
    return max(most, _write_ranks(raw, np.argsort(raw, axis=1), mask, positions, misordered, encoded))


@entry_point
def _write_ranks(
    raw: Floats, order: Ints, mask: int, positions: Ints, misordered: Array, encoded: Columns
) -> int:
    """Returns the greatest rank of the columns that were in order."""
    ranks, values, traits, most = encoded.ranks, encoded.values, encoded.traits, 0
    for index in range(len(raw)):
        column, rank, previous, fell = positions[index], 0, np.nan, False
        own_raw, own_ranks = raw[index], ranks[column]
        for at in range(raw.shape[1]):
            sample = np.uint32(order[index, at] & mask)
            value = own_raw[sample]
            if value != value:
                own_ranks[sample] = 0
                traits[column] |= HAS_MISSING
                continue
            rank, fell = rank + (value != previous), fell | (value < previous)
            own_ranks[sample], previous = rank, value
            if len(values):
                values[column, rank] = value
        misordered[index], most = fell, most if fell else max(most, rank)
    return most
