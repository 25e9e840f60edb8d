"""GCT 1.2 and 1.3: genes in rows, after a version line and the sizes."""

from itertools import islice

import numpy as np

from rfselect.data.context import Context, position_of
from rfselect.data.rows.source import Source
from rfselect.data.table.grid import read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.oriented import Table, samples_in_columns
from rfselect.errors import InputError


def is_gct(source: Source) -> bool:
    return bool(source.head) and source.head[0].cells[:1] in (["#1.2"], ["#1.3"])


def read_gct(source: Source, context: Context) -> Table:
    context.notes.format = "gct"
    head = list(islice(source.records(), 3))
    sizes = " ".join(head[1].cells).split() if len(head) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 12 for size in sizes):
        raise InputError(
            "A GCT file's second line must give its sizes, and the third its header.", "damaged_file"
        )
    genes, samples, descriptions, annotations = [*map(int, sizes), 1, 0][:4]
    names = [cell.strip() for cell in head[2].cells]
    grid = read_grid(source, Header(head[2].line, names, len(names)))
    rows = np.flatnonzero((grid.has_text | grid.has_number).any(axis=1))
    columns = np.flatnonzero([bool(name) for name in names[1 + descriptions :]]) + 1 + descriptions
    if (len(rows) - annotations, len(columns)) != (genes, samples):
        raise InputError(
            f"Line {head[1].line} promises {genes:,} rows of {samples:,} samples, but the file has "
            f"{len(rows) - annotations:,} of {len(columns):,}. If it is not cut short, correct that line.",
            "size_mismatch",
        )
    if source.head[0].cells[0] == "#1.3":
        grid.mark_missing("-666", slice(1 + descriptions, None))
    given = context.options.id_column
    name_column = 0 if given is None else position_of(given, names[: 1 + descriptions], "id_column")
    unused = [name for column, name in enumerate(names[: 1 + descriptions]) if column != name_column]
    context.notes.drop("columns", unused, "about the variables, not a sample")
    table = samples_in_columns(grid, rows, columns, name_column, context)
    table.names[:annotations] = grid.written(0, rows[:annotations])
    table.annotations = set(table.names[:annotations])
    return table
