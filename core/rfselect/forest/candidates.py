"""Drawing a node's candidate columns, and bringing their ranks into the lanes of a block."""

import numpy as np

from rfselect.forest.bagging import sample_of
from rfselect.forest.compiling import inlined
from rfselect.forest.lanes import VECTOR_BYTES, Lanes, lane_numbers, load, store, where
from rfselect.forest.memory import cells_from, cells_in, lane_count, prefetch
from rfselect.forest.records import Array, Record, Workspace
from rfselect.forest.streams import advance, scaled
from rfselect.forest.transposing import PIECE_BYTES, transpose_tile, transposed_row

GATHERED_AT_ONCE = 4
_BYTES_TRANSPOSED_PER_GATHER = 16
"""Transposing this many bytes of a column takes about as long as gathering one of its ranks."""
_CACHE_LINE = 64
_MOST_LINES_AHEAD = 32


@inlined
def start_draw(search: Record, work: Workspace) -> None:
    """Give the search a number that no column is marked with. The last cell counts the searches."""
    last = np.uint64(len(work.last_drawn_at) - 1)
    search.number = work.last_drawn_at[last] = work.last_drawn_at[last] + 1


@inlined
def draw_candidates(search: Record, lane: int, count: int, ranks: Array, work: Workspace) -> None:
    """From `lane` on, fill `work.picked` with columns that this search has not had yet.

    They come in random order, so keeping the first of equal scores breaks ties at random.
    """
    state, number, picked, found = search.state, search.number, cells_from(work.picked, lane), 0
    samples, step = ranks.shape[1], cells_in(ranks, _CACHE_LINE)
    while found < count:
        state, bits = advance(state)
        column = scaled(bits, len(ranks))
        if work.last_drawn_at[column] != number:
            work.last_drawn_at[column], picked[found] = number, column
            found += 1
            own = cells_from(ranks, np.int64(column) * samples)
            prefetch(own, 0)
            prefetch(own, samples - 1)
    search.state = state
    if 2 * step < samples < 2 * step * search.rows:
        for line in range(1, min(_MOST_LINES_AHEAD, samples // step + 1)):
            for index in range(count):
                prefetch(cells_from(ranks, np.int64(picked[index]) * samples), line * step)


@inlined
def own_lanes(search: Record, like: Lanes) -> Lanes:
    return lane_numbers(like) - search.lane < search.count


@inlined
def fill_keys(ranks: Array, search: Record, shift: int, transposed: int, work: Workspace) -> int:
    """Write a key for each of the search's entries in each of its lanes.

    The first `transposed` groups of lanes need no transposing. Returns how many do not afterwards.
    """
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    block, rows, first, stop = work.block, search.rows, search.lane, search.lane + search.count
    lanes, samples = lane_count(work), ranks.shape[1]
    if search.count < GATHERED_AT_ONCE:
        for lane in range(first, stop):
            own, keys = _picked(ranks, lane, work), cells_from(block, lane)
            for row in range(rows):
                keys[row * lanes] = (np.int64(own[sample_of(entries[row])]) << shift) | np.int64(payload[row])
        return transposed
    mine = own_lanes(search, load(block, 0))
    if samples > cells_in(ranks, _BYTES_TRANSPOSED_PER_GATHER) * rows:
        for unclipped in range(first, stop, GATHERED_AT_ONCE):
            lane = min(unclipped, stop - GATHERED_AT_ONCE)
            a, b = _picked(ranks, lane, work), _picked(ranks, lane + 1, work)
            c, d = _picked(ranks, lane + 2, work), _picked(ranks, lane + 3, work)
            for row in range(rows):
                sample, keys = sample_of(entries[row]), cells_from(block, row * lanes + lane)
                keys[0], keys[1], keys[2], keys[3] = a[sample], b[sample], c[sample], d[sample]
        for row in range(rows):
            store(block, row, where(mine, (load(block, row) << shift) | payload[row], load(block, row)))
        return transposed
    width = cells_in(ranks, PIECE_BYTES)
    groups = (stop + width - 1) // width
    for group in range(max(transposed, first // width), groups):
        listed, pieces = cells_from(work.picked, group * width), cells_from(work.pieces, group * work.pieces.shape[1])
        for tile in range((samples - 1) // cells_in(ranks, VECTOR_BYTES) + 1):
            transpose_tile(ranks, listed, tile, pieces)
    for row in range(rows):
        own_ranks = transposed_row(ranks, work.pieces, work.piece_of[sample_of(entries[row])], load(block, 0))
        store(block, row, where(mine, (own_ranks << shift) | payload[row], load(block, row)))
    return int(groups)


@inlined
def _picked(ranks: Array, lane: int, work: Workspace) -> Array:
    return cells_from(ranks, np.int64(work.picked[np.uint32(lane)]) * ranks.shape[1])
