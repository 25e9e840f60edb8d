"""Drawing a node's candidate columns, and bringing their ranks into the lanes of a block."""

import numpy as np

from rfselect.forest.compiling import inlined, kernel
from rfselect.forest.lanes import VECTOR_BYTES, load, prefetch, store
from rfselect.forest.records import Array, Workspace
from rfselect.forest.streams import advance, scaled
from rfselect.forest.transposing import PIECE_BYTES, transpose_tile, transposed_row

_GATHERED_AT_ONCE = 8
_BYTES_TRANSPOSED_PER_GATHER = 16
"""Transposing this many bytes of a column takes about as long as gathering one of its ranks."""
_CACHE_LINE = 64
_MOST_LINES_AHEAD = 32


@inlined
def draw_candidates(count: int, visit: int, ranks: Array, rows: int, work: Workspace) -> None:
    """Fill `work.picked` with columns that this visit to a node has not had yet.

    They come in random order, so keeping the first of equal scores breaks ties at random.
    """
    state, lane = work.stream[0], np.uint32(0)
    while lane < count:
        state, bits = advance(state)
        column = scaled(bits, len(ranks))
        if work.last_drawn_at[column] != visit:
            work.last_drawn_at[column], work.picked[lane] = visit, column
            lane = np.uint32(lane + 1)
            prefetch(ranks, column, 0)
            prefetch(ranks, column, ranks.shape[1] - 1)
    work.stream[0], step = state, _CACHE_LINE // ranks.itemsize
    if 2 * step < ranks.shape[1] < 2 * step * rows:
        for line in range(1, min(_MOST_LINES_AHEAD, ranks.shape[1] // step + 1)):
            for index in range(count):
                prefetch(ranks, work.picked[index], line * step)


@inlined
def fill_keys(ranks: Array, count: int, samples: Array, shift: int, work: Workspace) -> None:
    """A row of keys for each sample. Lanes past `count` hold whatever was there before."""
    block, column_bytes = work.block, ranks.shape[1] * ranks.itemsize
    if column_bytes > _BYTES_TRANSPOSED_PER_GATHER * len(samples):
        _gather(ranks, work.picked, count, samples, block)
        for row in range(len(samples)):
            store(block, row, (load(block, row) << shift) | work.payload[row])
        return
    width = PIECE_BYTES // ranks.itemsize
    for group in range((count + width - 1) // width):
        for tile in range((column_bytes + VECTOR_BYTES - 1) // VECTOR_BYTES):
            transpose_tile(ranks, work.picked[group * width :], tile, work.pieces[group])
    for row in range(len(samples)):
        own = transposed_row(ranks, work.pieces, samples[row], load(block, 0))
        store(block, row, (own << shift) | work.payload[row])


@kernel
def _gather(ranks: Array, picked: Array, count: int, samples: Array, block: Array) -> None:
    for first in range(0, count, _GATHERED_AT_ONCE):
        group = picked[first:]
        a, b, c, d = ranks[group[0]], ranks[group[1]], ranks[group[2]], ranks[group[3]]
        e, f, g, h = ranks[group[4]], ranks[group[5]], ranks[group[6]], ranks[group[7]]
        for row in range(len(samples)):
            sample, keys = samples[row], block[row, first:]
            keys[0], keys[1], keys[2], keys[3] = a[sample], b[sample], c[sample], d[sample]
            keys[4], keys[5], keys[6], keys[7] = e[sample], f[sample], g[sample], h[sample]
