"""Bringing the ranks of a node's candidates into their lanes of a block, as keys."""

import numpy as np

from rfselect.forest.growing.bagging import sample_of
from rfselect.forest.runtime.compiling import inlined, signed
from rfselect.forest.runtime.records import WEIGHT_BITS, Array, Columns, GrowthLimits, Record, Workspace
from rfselect.forest.simd.lanes import VECTOR_BYTES, Lanes, filled, lane_numbers, load, store, where
from rfselect.forest.simd.memory import cells_from, cells_in, half_length, lane_count, row_cells
from rfselect.forest.simd.sorting import LAST_KEY
from rfselect.forest.simd.transposing import PIECE_BYTES, transpose_tile, transposed_row

_GATHERED_AT_ONCE = 4
_BYTES_TRANSPOSED_PER_GATHER = 32
"""Transposing this many bytes of a column takes about as long as gathering one of its ranks."""


@inlined
def own_lanes(search: Record, like: Lanes) -> Lanes:
    return lane_numbers(like) - search.lane < search.count


def fill_by_entry(
    algorithm: object, columns: Columns, count: int, limits: GrowthLimits, work: Workspace
) -> tuple[int, bool]:
    rows, fewest, transposed = 0, len(work.block), 0
    for at in range(count):
        rows, fewest = (
            max(rows, work.searches[np.uint32(at)].rows),
            min(fewest, work.searches[np.uint32(at)].rows),
        )
    for row in range(fewest, rows):
        store(work.block, row, filled(load(work.block, 0), LAST_KEY))
    for at in range(count):
        search = work.searches[np.uint32(at)]
        if not search.all_categories:
            transposed = _fill_keys(columns, search, limits.rank_shift, transposed, work)
    return rows, fewest < rows


@inlined
def _fill_keys(columns: Columns, search: Record, shift: int, transposed: int, work: Workspace) -> int:
    """Write a key for each of the search's entries in each of its lanes.

    The first `transposed` groups of lanes are transposed already. Returns how many are afterwards.
    """
    ranks, borrowing = columns.ranks, len(columns.donors) > 0
    if borrowing:
        entries, donors = cells_from(work.entries, search.start), _entries_for(search, 1, work)
        for row in range(search.rows):
            donors[row] = columns.donors[sample_of(entries[row])] << WEIGHT_BITS
        for lane in range(search.lane, search.lane + search.count):
            work.borrows[0, np.uint32(lane)] = work.picked[np.uint32(lane)] >= len(ranks)
    sparse = ranks.shape[1] > cells_in(ranks, _BYTES_TRANSPOSED_PER_GATHER) * search.rows
    if search.count < _GATHERED_AT_ONCE:
        _gather_singly(ranks, search, shift, work)
    elif sparse:
        _gather_in_groups(ranks, search, shift, work)
    else:
        return _transpose(ranks, search, shift, transposed, borrowing, work)
    return transposed


@inlined
def _gather_singly(ranks: Array, search: Record, shift: int, work: Workspace) -> None:
    payload = cells_from(work.payload, search.start)
    for lane in range(search.lane, search.lane + search.count):
        source, keys = _source(lane, ranks, search, work), cells_from(work.block, lane)
        for row in range(search.rows):
            keys[row * lane_count(work)] = (signed(_rank(source, row)) << shift) | signed(payload[row])


@inlined
def _gather_in_groups(ranks: Array, search: Record, shift: int, work: Workspace) -> None:
    payload = cells_from(work.payload, search.start)
    block, rows, stop = work.block, search.rows, search.lane + search.count
    for unclipped in range(search.lane, stop, _GATHERED_AT_ONCE):
        lane = min(unclipped, stop - _GATHERED_AT_ONCE)
        a, b = _source(lane, ranks, search, work), _source(lane + 1, ranks, search, work)
        c, d = _source(lane + 2, ranks, search, work), _source(lane + 3, ranks, search, work)
        for row in range(rows):
            keys = cells_from(block, row * lane_count(work) + lane)
            keys[0], keys[1], keys[2], keys[3] = _rank(a, row), _rank(b, row), _rank(c, row), _rank(d, row)
    mine = own_lanes(search, load(block, 0))
    for row in range(rows):
        store(block, row, where(mine, (load(block, row) << shift) | payload[row], load(block, row)))


@inlined
def _transpose(
    ranks: Array, search: Record, shift: int, transposed: int, borrowing: bool, work: Workspace
) -> int:
    block, width, payload = work.block, cells_in(ranks, PIECE_BYTES), cells_from(work.payload, search.start)
    groups = (search.lane + search.count + width - 1) // width
    for group in range(max(transposed, search.lane // width), groups):
        listed = cells_from(work.picked_rows, group * width)
        for tile in range((ranks.shape[1] - 1) // cells_in(ranks, VECTOR_BYTES) + 1):
            transpose_tile(ranks, listed, tile, cells_from(work.pieces, group * work.pieces.shape[1]))
    for borrows in range(1 + borrowing):
        entries = _entries_for(search, borrows, work)
        mine = own_lanes(search, load(block, 0)) & (load(work.borrows, 0) == borrows)
        for row in range(search.rows):
            own = transposed_row(ranks, work.pieces, work.piece_of[sample_of(entries[row])], load(block, 0))
            store(block, row, where(mine, (own << shift) | payload[row], load(block, row)))
    return int(groups)


@inlined
def _source(lane: int, ranks: Array, search: Record, work: Workspace) -> tuple[Array, Array]:
    return _ranks_in(lane, ranks, work), _entries_for(search, work.borrows[0, np.uint32(lane)], work)


@inlined
def _rank(source: tuple[Array, Array], row: int) -> Array:
    ranks, entries = source
    return ranks[sample_of(entries[row])]


@inlined
def _entries_for(search: Record, borrows: int, work: Workspace) -> Array:
    """The donors' entries follow the bags, so a product chooses between them and no branch mispredicts."""
    return cells_from(work.entries, search.start + (2 * half_length(work) - search.start) * signed(borrows))


@inlined
def _ranks_in(lane: int, ranks: Array, work: Workspace) -> Array:
    return row_cells(ranks, work.picked_rows[np.uint32(lane)])
