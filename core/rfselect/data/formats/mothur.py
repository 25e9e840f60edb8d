"""mothur's shared files: a row for each sample at each distance, and a column for each OTU."""

import numpy as np

from rfselect.data.context import Context, choose_layer, note_layer
from rfselect.data.rows.source import Source
from rfselect.data.table.grid import read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.oriented import Table, samples_in_rows
from rfselect.errors import InputError

_FIXED_COLUMNS = 3


def is_shared(source: Source) -> bool:
    return any(_is_header(cells) for _, cells in source.head[:10])


def _is_header(cells: list[str]) -> bool:
    return " ".join(cells[:3]).lower().startswith("label group num")


def read_shared(source: Source, context: Context) -> Table:
    # For each label: the line of its header, its first and last lines, and its count of OTUs.
    blocks: dict[str, list[int]] = {}
    header_line = 0
    for line, written in source.records(cells_needed=_FIXED_COLUMNS):
        cells = [cell.strip() for cell in written[:_FIXED_COLUMNS]]
        if _is_header(cells):
            header_line = line
        elif header_line and len(cells) == _FIXED_COLUMNS and cells[2].isdecimal():
            blocks.setdefault(cells[0], [header_line, line, line, int(cells[2][:12])])[2] = line
            context.limits.check("max_annotations", len(blocks), "labels")
    if not blocks:
        raise InputError("The table has no rows below its header.", "no_table")
    label = choose_layer(list(blocks), context)
    header_line, first, last, count = blocks[label]
    names = [cell.strip() for cell in next(source.records(header_line)).cells][: _FIXED_COLUMNS + count]
    grid = read_grid(source, Header(first - 1, names, len(names)), last)
    context.notes.format, context.notes.id_column = "mothur", "Group"
    note_layer(label, list(blocks), context)
    rows = np.flatnonzero([own == label for own in grid.written(0)])
    return samples_in_rows(grid, rows, np.arange(_FIXED_COLUMNS, len(names)), grid.written(1, rows))
