"""Drawing a node's candidate columns."""

import numpy as np

from rfselect.forest.runtime.compiling import inlined
from rfselect.forest.runtime.records import Columns, Record, Workspace
from rfselect.forest.runtime.streams import advance, scaled
from rfselect.forest.simd.memory import cells_from


@inlined
def start_draw(search: Record, work: Workspace) -> None:
    """Give the search a number that no column is marked with. The last cell counts the searches."""
    last = np.uint64(len(work.last_drawn_at) - 1)
    search.number = work.last_drawn_at[last] = work.last_drawn_at[last] + 1


@inlined
def row_of(column: np.uint32, columns: Columns) -> np.uint32:
    """For a column that has ranks of its own, the difference wraps round and is the greater."""
    return min(column, np.uint32(column - len(columns.ranks)))


@inlined
def draw_candidates(search: Record, lane: int, count: int, columns: Columns, work: Workspace) -> None:
    """From `lane` on, pick columns that this search has not had yet.

    They come in random order, so keeping the first of equal scores breaks ties at random. Searches share the
    marks, which is safe since one that runs out of lanes is the last of its block and the first of the next.
    """
    state, number, found = search.state, search.number, 0
    picked, rows = cells_from(work.picked, lane), cells_from(work.picked_rows, lane)
    while found < count:
        state, bits = advance(state)
        column = scaled(bits, len(columns.traits))
        if work.last_drawn_at[column] != number:
            work.last_drawn_at[column], picked[found], rows[found] = number, column, row_of(column, columns)
            found += 1
    search.state = state
