"""Metabolon's workbooks: the older, with samples in columns, and the newer, with a worksheet per part."""

import re

import numpy as np

from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import is_filled
from rfselect.data.cells.names import repeated, told_apart
from rfselect.data.context import Context, position_of
from rfselect.data.rows.source import Record, Source
from rfselect.data.rows.workbook import Workbook
from rfselect.data.table.grid import Grid, read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.margins import occupied
from rfselect.data.table.oriented import Table, samples_in_columns, samples_in_rows
from rfselect.errors import InputError

UNIMPUTED_WORKSHEETS = ("Batch-normalized Data", "Peak Area Data", "OrigScale")
PARTS = _SAMPLES, _CHEMICALS = "Sample Meta Data", "Chemical Annotation"
_COMPOUND_NAME = re.compile(r"(BIO)?CHEMICAL([ _]NAME)?|metabolite_id", re.IGNORECASE)
_COMPOUND_ID = re.compile(r"COMP[ _]?ID", re.IGNORECASE)
_SAMPLE_NAME = re.compile(r"(PARENT[ _])?SAMPLE[ _]NAME|CLIENT[ _]IDENTIFIER", re.IGNORECASE)
_MOST_ROWS_ABOVE = 100


def has_steps(source: Source) -> bool:
    return bool(_steps(source))


def _steps(source: Source) -> list[Record]:
    """The older layout's rows about the samples, which stand to the right, and last the compounds' header."""
    steps: list[Record] = []
    for record in source.head[:_MOST_ROWS_ABOVE]:
        if any(map(_COMPOUND_ID.fullmatch, record.cells[:50])):
            return [*steps, record] if steps else []
        if any(record.cells[2:]) and not any(record.cells[:2]):
            steps.append(record)
    return []


def read_steps(source: Source, context: Context) -> Table:
    *above, (line, header) = _steps(source)
    corner = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in above)
    fields = {
        cells[corner]: (cells + [""] * len(header))[: len(header)] for _, cells in above if cells[corner]
    }
    if corner + 1 >= len(header):
        raise InputError("The table has no samples beside its compounds' columns.", "no_table")
    if " " in header[corner]:  # "Group   HMDB" names both the row to its right and the column below it.
        fields.setdefault(header[corner].split()[0], header)
    given, usual = context.options.id_column, [*filter(_SAMPLE_NAME.fullmatch, fields), *fields]
    distinct = (name for name in usual if not repeated(list(filter(None, fields[name][corner + 1 :]))))
    id_row = given if given in fields else next(distinct, usual[0])
    facts = header[: corner + 1]
    name = given if given and given not in fields else next(filter(_COMPOUND_NAME.fullmatch, facts), facts[0])
    name_column = position_of(name, facts, "id_column")
    # Metabolon writes an area as text with commas between its thousands.
    grid = read_grid(
        source, Header(line, facts + fields[id_row][corner + 1 :], len(header)), usual_decimal="point"
    )
    rows, columns = occupied(grid, context)
    table = samples_in_columns(grid, rows, columns[columns > corner], name_column, context)
    notes = context.notes
    notes.format, notes.id_column = "metabolon", given or id_row
    notes.drop("columns", [fact for fact in facts if fact != name], "about the variables, not a sample")
    for field, cells in fields.items():
        if field != id_row:
            table.metadata[field] = metadata_column(
                field, [cells[at] for at in table.samples.tolist()], context
            )
    return table


def has_parts(workbook: Workbook) -> bool:
    return set(PARTS) <= set(workbook.names)


def read_parts(workbook: Workbook, source: Source, context: Context) -> Table:
    """`source` has a column for each CHEM_ID, and the other worksheets say what they and the samples are."""
    aside = Context(context.options.model_copy(update={"header_line": None}), context.limits)
    grid = _grid(source)
    chemicals, samples = (_grid(workbook.worksheet(name, aside)) for name in (_CHEMICALS, _SAMPLES))
    rows, columns = occupied(grid, context)
    ids = grid.written(0, rows)
    table = samples_in_rows(grid, rows, columns[1:], ids)
    if {"CHEM_ID", "CHEMICAL_NAME"} <= set(chemicals.header):
        keys, names = (chemicals.written(chemicals.header.index(key)) for key in ("CHEM_ID", "CHEMICAL_NAME"))
        name_of = dict(zip(keys, names, strict=True))
        table.names = told_apart([name_of.get(name, "") for name in table.names], table.names)
    key = position_of(grid.header[0], samples.header, _SAMPLES)
    row_of = {name: row for row, name in enumerate(samples.written(key))}
    notes = context.notes
    notes.format, notes.id_column = "metabolon", context.options.id_column or grid.header[0]
    id_column = position_of(notes.id_column, samples.header, "id_column")
    for column in np.flatnonzero(is_filled(samples.cells).any(axis=0)).tolist():
        name, written = samples.header[column] or "unnamed", samples.written(column)
        cells = [written[row_of[sample]] if sample in row_of else "" for sample in ids]
        if column != id_column:
            table.metadata[name] = metadata_column(name, cells, context)
        elif column != key:
            table.ids = cells
    return table


def _grid(source: Source) -> Grid:
    if not source.head:
        raise InputError("A worksheet of Metabolon's workbook is empty.", "no_table")
    line, cells = source.head[0]
    return read_grid(source, Header(line, cells, len(cells)))
