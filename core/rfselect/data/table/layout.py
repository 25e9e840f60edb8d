"""Giving the rows and columns of a plain table their meaning."""

from collections.abc import Collection

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.data.cells.categories import STRAY
from rfselect.data.cells.names import describes_variables
from rfselect.data.context import Context
from rfselect.data.table.families import (
    Family,
    before_sole_family,
    choose_family,
    find_families,
    usual_families,
)
from rfselect.data.table.grid import Grid
from rfselect.data.table.ids import ListedSamples, find_id_column, find_name_column
from rfselect.data.table.margins import without_commented, without_footer, without_totals
from rfselect.data.table.orientation import find_orientation
from rfselect.data.table.oriented import Table, samples_in_columns, samples_in_rows


def lay_out(grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: ListedSamples | None) -> Table:
    orientation = context.options.orientation or find_orientation(grid, rows, columns, context, sheet)
    if orientation == "samples_in_columns":
        return variables_in_rows(grid, rows, columns, context, sheet)
    rows = without_commented(grid, without_footer(grid, rows, columns, context), columns, context)
    id_column = find_id_column(grid, rows, columns, context, sheet)
    if id_column is None:
        return samples_in_rows(grid, rows, columns, None)
    context.notes.id_column = grid.header[id_column]
    kept = columns[columns != id_column]
    if len(kept) and kept[0] == columns[0] and grid.header[kept[0]] in ("", "Unnamed: 0"):
        context.notes.drop("columns", [f"column {kept[0] + 1}"], "row names beside the ids")
        kept = kept[1:]
    return samples_in_rows(grid, rows, kept, grid.written(id_column, rows))


def variables_in_rows(
    grid: Grid,
    rows: Ints,
    columns: Ints,
    context: Context,
    sheet: ListedSamples | None = None,
    name_column: int | None = None,
    facts: Collection[str] = (),
) -> Table:
    """Samples in columns, beside a column of names and any, such as `facts`, that describe the variables."""
    if name_column is None:
        name_column = find_name_column(grid, columns, context, sheet)
    columns = columns[columns != name_column]
    names = {column: grid.header[column] for column in columns.tolist()}
    if families := find_families(names):
        quantity, family = choose_family(families, usual_families(families), context)
        rows, _ = without_totals(grid, rows, np.array(list(family)), name_column, context)
        return family_in_columns(grid, rows, quantity, family, name_column, context)
    describes = _holds_texts(grid, rows, columns)
    describes[_peak_counts(grid, rows)] = True
    leading = set(before_sole_family(names))
    for column, name in names.items():
        is_likely = column in leading or describes_variables(name)
        describes[column] |= name in facts or (is_likely and not (sheet and sheet.lists(name)))
    dropped = [grid.header[column] for column in columns[describes[columns]]]
    context.notes.drop("columns", dropped, "about the variables, not a sample")
    rows, columns = without_totals(grid, rows, columns[~describes[columns]], name_column, context)
    return samples_in_columns(grid, rows, columns, name_column, context)


def family_in_columns(
    grid: Grid, rows: Ints, quantity: str, family: Family, name_column: int, context: Context
) -> Table:
    """The samples are one family's columns, and all others are left out."""
    unused = [name for at, name in enumerate(grid.header) if name and at not in family and at != name_column]
    context.notes.drop("columns", unused, f"not {quantity}")
    table = samples_in_columns(grid, rows, np.array(list(family)), name_column, context)
    table.ids = list(family.values())
    return table


def _holds_texts(grid: Grid, rows: Ints, columns: Ints) -> Flags:
    """For each of the grid's columns, whether it has words in the rows where the samples have numbers."""
    numeric_rows = rows[2 * grid.has_number[rows].sum(axis=1) >= len(columns) / 2]
    holds: Flags = np.asarray(grid.has_text[numeric_rows].any(axis=0))
    for column in columns[holds[columns]].tolist():
        cells = grid.cells[numeric_rows, column]
        texts = grid.lexicon.texts_among(cells)
        has_words = not all(map(STRAY.fullmatch, texts))
        numbers = int(np.isfinite(cells).sum())
        # A sample that failed, or that has a few mistyped cells, is still a sample.
        holds[column] = has_words and (not numbers or len(texts) > max(2, numbers))
    return holds


def _peak_counts(grid: Grid, rows: Ints) -> list[int]:
    """After `npeaks`, XCMS has a column named after each group: its samples in which the peak was found."""
    found: list[int] = []
    if "npeaks" in (first_names := [name.lower() for name in grid.header[:20]]):
        total = first_names.index("npeaks")
        for column in range(total + 1, len(grid.header)):
            counts = grid.cells[rows, column]
            if not ((counts % 1 == 0) & (counts <= grid.cells[rows, total])).all():
                break
            found.append(column)
    return found
