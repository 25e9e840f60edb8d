"""Keys for columns of at most three values, such as genotypes, against two classes.

A column's ranks are kept as two planes of bits, and a node as masks over them. Counting the bits under the
masks gives the weight of each class at each rank. So a lane needs eight keys, however large its node is,
and finds the split that a key for each entry would.
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.runtime.compiling import inlined, signed
from rfselect.forest.runtime.records import (
    SECOND,
    WEIGHT_BITS,
    WHOLE,
    Array,
    Columns,
    GrowthLimits,
    Record,
    Workspace,
)
from rfselect.forest.simd.lanes import (
    VECTOR_BYTES,
    Lanes,
    filled,
    lane_sum,
    load,
    ones_in,
    store,
    where,
)
from rfselect.forest.simd.memory import cells_from, lane_count, scratch
from rfselect.forest.simd.sorting import LAST_KEY
from rfselect.threads import column_chunks

GREATEST_RANK = 3
KEYS = 2 * (GREATEST_RANK + 1)
TILE = 8 * VECTOR_BYTES
"""The samples in one vector of bits."""
WORDS = VECTOR_BYTES // 8
COUNT_BITS = 21
"""Three counts share a word."""

MASK = np.dtype(
    [("tile", np.uint32), ("weight_bit", np.uint8), ("label", np.uint8), ("used", np.bool_)], True
)
"""A mask marks those samples of one tile and class whose weight has one bit set."""


class CountingCart(NamedTuple):
    """The best cut of any candidate, found by counting."""

    planes: Array
    """By column and tile, a vector of the ranks' low bits and then one of their high bits."""
    tiles: int


def counting_cart(columns: Columns) -> CountingCart:
    (stored, samples), tiles = columns.ranks.shape, -(-columns.ranks.shape[1] // TILE)
    planes = scratch((len(columns.traits) // stored, stored, tiles, 2, VECTOR_BYTES), np.uint8)
    for chunk in column_chunks(stored, samples // 4 + 1):
        own = columns.ranks[chunk]
        packed = np.zeros((len(own), tiles * VECTOR_BYTES), np.uint8)
        for borrows, target in enumerate(planes[:, chunk]):
            ranks = own.take(columns.donors, axis=1) if borrows else own
            for bit in range(2):
                packed[:, : -(-samples // 8)] = np.packbits(ranks & (1 << bit), axis=1, bitorder="little")
                target[:, :, bit] = packed.reshape(len(own), tiles, VECTOR_BYTES)
    return CountingCart(planes.view(np.uint64).reshape(-1, WORDS), tiles)


def fill_counted(
    algorithm: CountingCart, columns: Columns, count: int, limits: GrowthLimits, work: Workspace
) -> tuple[int, bool]:
    for at in range(count):
        search = work.searches[np.uint32(at)]
        # Only the last search of a block goes on in the next, so its masks are still there.
        if search.remaining + search.count == limits.mtry:
            search.masks = _write_masks(search, work)
        _count_lanes(algorithm, search, work)
    block, weights = work.block, work.lane_totals
    _write_keys(0, load(weights, WHOLE) - load(weights, SECOND), limits, block)
    _write_keys(1, load(weights, SECOND), limits, block)
    return KEYS, True


@inlined
def _write_masks(search: Record, work: Workspace) -> int:
    """Returns how many. Entries are in order of sample, and so of class."""
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    count, previous, run = 0, -1, -1
    for row in range(search.rows):
        sample, label = signed(sample_of(entries[row])), signed(payload[row]) >> WEIGHT_BITS
        # A heavy sample has several entries, which cannot share a bit.
        if 2 * (sample // TILE) + label != run or sample == previous:
            for bit in range(WEIGHT_BITS):
                mask = work.masks[np.uint32(count + bit)]
                mask.tile, mask.weight_bit, mask.label, mask.used = sample // TILE, bit, label, False
                store(work.mask_bits, count + bit, filled(load(work.mask_bits, 0), 0))
            count, run = count + WEIGHT_BITS, 2 * (sample // TILE) + label
        previous, words = (
            sample,
            cells_from(work.mask_bits, (count - WEIGHT_BITS) * WORDS + (sample % TILE >> 6)),
        )
        for bit in range(WEIGHT_BITS):
            has_it = weight_of(entries[row]) >> bit & 1
            words[bit * WORDS] |= np.uint64(has_it) << np.uint64(sample & 63)
            work.masks[np.uint32(count - WEIGHT_BITS + bit)].used |= has_it > 0
    return count


@inlined
def _count_lanes(algorithm: CountingCart, search: Record, work: Workspace) -> None:
    """In each class's rows of the block, the weights that have the low bit, the high bit, and both."""
    sums, lanes, picked = work.bit_counts, lane_count(work), cells_from(work.picked, search.lane)
    for label in range(2):
        for lane in range(search.count):
            store(sums, lane, filled(load(sums, 0), 0))
        for at in range(search.masks):
            mask, bits = work.masks[np.uint32(at)], load(work.mask_bits, at)
            shift = signed(mask.weight_bit)
            for lane in range(search.count * (mask.used & (mask.label == label))):
                row = 2 * (signed(picked[lane]) * algorithm.tiles + signed(mask.tile))
                low, high = load(algorithm.planes, row) & bits, load(algorithm.planes, row + 1) & bits
                counts = ones_in(low) | ones_in(high) << COUNT_BITS | ones_in(low & high) << 2 * COUNT_BITS
                store(sums, lane, load(sums, lane) + (counts << shift))
        for lane in range(search.count):
            total = lane_sum(load(sums, lane))
            cells = cells_from(work.block, label * (KEYS >> 1) * lanes + search.lane + lane)
            for part in range(3):
                cells[part * lanes] = total >> part * COUNT_BITS & (1 << COUNT_BITS) - 1


@inlined
def _write_keys(label: int, class_weight: Lanes, limits: GrowthLimits, block: Array) -> None:
    """Turn one class's counts into a key for each rank. A rank that it lacks becomes padding."""
    first = label * (KEYS >> 1)
    low, high, both = load(block, first), load(block, first + 1), load(block, first + 2)
    for rank, weight in enumerate((class_weight - low - high + both, low - both, high - both, both)):
        key = weight | (rank << limits.rank_shift | label << limits.weight_bits)
        store(block, first + rank, where(weight > 0, key, LAST_KEY))
