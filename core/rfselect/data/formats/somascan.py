"""SomaScan's ADAT files."""

from itertools import compress

import numpy as np

from rfselect.data.cells.lexicon import is_filled
from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context, position_of
from rfselect.data.rows.source import Source
from rfselect.data.table.grid import read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.oriented import Table, samples_in_rows
from rfselect.errors import InputError

_CONTROLS = ("Buffer", "Blank", "Calibrator", "QC")


def is_adat(source: Source) -> bool:
    return any(cells[:1] == ["^HEADER"] for _, cells in source.head[:3])


def read_adat(source: Source, context: Context) -> Table:
    """Above the samples' header, and to the right of it, stands a row for each fact about the reagents."""
    line, fields, reagents = _layout(source)
    seq_ids, start = reagents["SeqId"], len(fields) + 1
    names = reagents.get("Target", seq_ids)
    grid = read_grid(source, Header(line, [*fields, "", *names], start + len(names)))
    notes = context.notes
    notes.format, notes.id_column = "somascan", context.options.id_column or "SampleId"
    id_column = position_of(notes.id_column, fields, "id_column")
    rows = np.flatnonzero(is_filled(grid.cells).any(axis=1))
    if "SampleType" in fields:
        is_control = np.isin(grid.written(fields.index("SampleType"), rows), _CONTROLS)
        notes.drop("samples", grid.written(id_column, rows[is_control]), "a buffer, calibrator or QC sample")
        rows = rows[~is_control]
        if not len(rows):
            raise InputError(
                "The file has no samples beside buffers, calibrators and QC samples.", "no_table"
            )
    is_protein = np.isin(reagents.get("Type", ["Protein"] * len(names)), ["Protein", ""])
    notes.drop(
        "variables", [names[at] for at in np.flatnonzero(~is_protein)], "a reagent whose Type is not Protein"
    )
    is_used = np.asarray(is_filled(grid.cells[rows, : len(fields)]).any(axis=0))
    notes.drop("columns", [fields[at] for at in np.flatnonzero(~is_used)], "empty")
    is_used[id_column] = False
    table = samples_in_rows(
        grid, rows, np.flatnonzero([*is_used, False, *is_protein]), grid.written(id_column, rows)
    )
    n_fields, kept = int(is_used.sum()), list(compress(seq_ids, is_protein))
    table.names[n_fields:] = told_apart(table.names[n_fields:], kept)
    table.annotations = set(fields)
    return table


def _layout(source: Source) -> tuple[int, list[str], dict[str, list[str]]]:
    """The line of the samples' header, its names, and the facts about the reagents."""
    records = source.records()
    any(cells[0].strip() == "^TABLE_BEGIN" for _, cells in records if cells)
    reagents: dict[str, list[str]] = {}
    start = count = 0
    for line, written in records:
        cells = [cell.strip() for cell in written]
        if not any(cells):
            continue
        if cells[0] and count and "SeqId" in reagents:
            return line, (cells + [""] * start)[:start], reagents
        if not count:
            start = next(at for at, cell in enumerate(cells) if cell)
            count = max(at for at, cell in enumerate(cells) if cell) - start
        key, *facts = cells[start:] + [""] * (count + 1)
        reagents[key] = facts[:count]
        source.context.limits.check("max_annotations", len(reagents), "rows about the reagents")
    raise InputError("The ADAT file has no table with a row of SeqIds. Is it cut short?", "damaged_file")
