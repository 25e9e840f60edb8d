"""Which way round a plain table is, and which column names its rows."""

import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.categories import STRAY
from rfselect.data.cells.names import OTHER_ID, OUTCOME_NAME, SAMPLE_ID, VARIABLE_ID, names_rows, repeated
from rfselect.data.context import Context, position_of, quoted
from rfselect.data.table.grid import Grid
from rfselect.data.table.margins import occupied, without_commented, without_footer, without_totals
from rfselect.data.table.oriented import Table, samples_in_columns, samples_in_rows
from rfselect.errors import InputError

_VARIABLE_FACT = re.compile(
    rf"{VARIABLE_ID.pattern}|description|chr|chromosome|start|end|strand|length|entrez.*|m/?z|rt"
    r"|retention time",
    re.IGNORECASE,
)
_ID_COLUMNS_SOUGHT = 200
_LABEL_ROWS_SOUGHT = 20


class ListedSamples(Protocol):
    """What a sample sheet can tell about the data's layout."""

    def agreement(self, ids: Sequence[str]) -> float: ...

    def lists(self, sample: str) -> bool: ...


def lay_out(grid: Grid, context: Context, sheet: ListedSamples | None = None) -> Table:
    rows, columns = occupied(grid, context)
    orientation = context.options.orientation
    if orientation is None:
        in_columns = _sheet_says_columns(grid, rows, columns, context, sheet) if sheet else None
        if in_columns or (in_columns is None and _has_label_row(grid, rows, columns)):
            orientation = "samples_in_columns"
        elif in_columns is None and VARIABLE_ID.fullmatch(corner := grid.header[columns[0]][:100]):
            context.notes.warn(
                "orientation_assumed",
                f"Each row is read as a sample, but the first column is called {quoted(corner)}. If samples "
                "are in columns, give a sample sheet or set orientation to samples_in_columns.",
            )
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
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: ListedSamples | None = None
) -> Table:
    """Samples in columns, beside a column of names and any that describe the variables."""
    name_column = _find_name_column(grid, columns, context, sheet)
    columns = columns[columns != name_column]
    numeric_rows = rows[2 * grid.has_number[rows].sum(axis=1) >= len(columns) / 2]
    describes = grid.has_text[numeric_rows].any(axis=0) & ~grid.has_number[numeric_rows].any(axis=0)
    for column in np.flatnonzero(describes):
        # A sample that failed is still a sample.
        texts = grid.lexicon.texts_among(grid.cells[numeric_rows[:100], column])
        describes[column] = not texts or not all(map(STRAY.fullmatch, texts))
    describes[columns] |= [bool(_VARIABLE_FACT.fullmatch(grid.header[column][:100])) for column in columns]
    dropped = [grid.header[column] for column in columns[describes[columns]]]
    context.notes.drop("columns", dropped, "about the variables, not a sample")
    rows, columns = without_totals(grid, rows, columns[~describes[columns]], name_column, context)
    return samples_in_columns(grid, rows, columns, name_column, context)


def _find_name_column(grid: Grid, columns: Ints, context: Context, sheet: ListedSamples | None = None) -> int:
    if context.options.id_column is not None:
        return position_of(context.options.id_column, grid.header, "id_column")
    first = int(columns[0])
    if names_rows(grid.header[first]) or 2 * grid.has_text[:, first].sum() > len(grid.cells):
        return first
    outer = [*columns[1:10].tolist(), int(columns[-1])]
    if named := [column for column in outer if names_rows(grid.header[column])]:
        return named[0]
    if sheet and sheet.lists(grid.header[first]):
        raise InputError(
            f"The first column, {quoted(grid.header[first])}, is a sample, so the variables have no names. "
            "Add a column of names or, if there is one, set id_column.",
            "no_variable_names",
        )
    return first


def find_id_column(
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: ListedSamples | None = None
) -> int | None:
    options = context.options
    if options.id_column is not None:
        return position_of(options.id_column, grid.header, "id_column")
    sought: list[int] = columns.tolist()
    sought = sought[:_ID_COLUMNS_SOUGHT] + sought[_ID_COLUMNS_SOUGHT:][-_ID_COLUMNS_SOUGHT:]
    declared = {*options.annotations, *options.text_columns}
    sought = [column for column in sought if grid.header[column] not in declared]
    if not sought:
        return None

    def identifies(column: int) -> bool:
        cells = grid.cells[rows, column]
        return len(np.unique(cells.view(np.int64))) == len(rows) or not repeated(grid.written(column, rows))

    named = [column for column in sought if SAMPLE_ID.fullmatch(grid.header[column][:100])]
    if named:
        return next(filter(identifies, named), named[0])
    first = sought[0]
    name = grid.header[first]
    if first == columns[0] and not OUTCOME_NAME.fullmatch(name):
        if not name or VARIABLE_ID.fullmatch(name[:100]):
            return first
        if grid.has_text[rows, first].any() or names_rows(name):
            mostly_text = 2 * grid.has_text[rows, first].sum() > len(rows)
            if (
                (mostly_text or names_rows(name))
                and "" not in grid.written(first, rows)
                and identifies(first)
            ):
                return first
        elif (grid.cells[rows, first] % 1 == 0).all() and identifies(first):
            ids = grid.written(first, rows)
            if any(re.match(r"0\d", text) for text in ids) or (sheet and sheet.agreement(ids) > 0.5):
                return first
    others = (column for column in sought if OTHER_ID.fullmatch(grid.header[column][:100]))
    return next((column for column in others if identifies(column) and all(grid.written(column, rows))), None)


def _sheet_says_columns(
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: ListedSamples
) -> bool | None:
    id_column = find_id_column(grid, rows, columns, context, sheet)
    as_rows = sheet.agreement(grid.written(id_column, rows) if id_column is not None else [""] * len(rows))
    as_columns = sheet.agreement([grid.header[column] for column in columns[1:].tolist()])
    return None if as_rows == as_columns else as_columns > as_rows


def _has_label_row(grid: Grid, rows: Ints, columns: Ints) -> bool:
    """Whether some row gives a class for each column."""
    numeric = columns[1:][np.take(grid.has_number.any(axis=0), columns[1:])]
    if len(numeric) < 3:
        return False
    has_numbers = np.asarray(grid.has_number[:, columns[1] : columns[-1]].any(axis=1))
    for row in [*rows[:5], *rows[~has_numbers[rows]][:_LABEL_ROWS_SOUGHT]]:
        cells, count = grid.cells[row, numeric], grid.has_text[row, numeric].sum()
        name = grid.text(row, columns[0])
        if 2 * count > len(numeric) and not has_numbers[row]:
            labels = grid.lexicon.texts_among(cells)
            if 1 < len(labels) < count and not all(map(STRAY.fullmatch, labels)):
                return True
        elif len(name) > 1 and OUTCOME_NAME.fullmatch(name):
            # Classes coded in numbers, unless this is a column of classes that begins with "disease".
            is_only_one = len(grid.lexicon.texts_among(grid.cells[rows, columns[0]])) > len(rows) / 2
            if is_only_one and 2 * len(np.unique(cells)) <= len(cells):
                return True
    return False
