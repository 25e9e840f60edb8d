"""Which way round a plain table is, and which column names its rows."""

import re
from typing import TYPE_CHECKING

import numpy as np

from rfselect.data.cells import text_places
from rfselect.data.context import Context, position_of, quoted
from rfselect.data.dataset import Ints
from rfselect.data.description import OUTCOME_NAME
from rfselect.data.grid import Grid
from rfselect.data.names import OTHER_ID, SAMPLE_ID, VARIABLE_ID, names_rows, repeated
from rfselect.data.table import STRAY, Table, samples_in_columns, samples_in_rows

if TYPE_CHECKING:
    from rfselect.data.sample_sheet import Sheet

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average|median|std|stdev|summe|gesamt", re.IGNORECASE)
_ID_COLUMNS_SOUGHT = 200
_LABEL_ROWS_SOUGHT = 20


def lay_out(grid: Grid, context: Context, sheet: "Sheet | None" = None) -> Table:
    rows, columns = occupied(grid, context)
    orientation = context.options.orientation
    if orientation is None and len(columns) > 1:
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
        return variables_in_rows(grid, rows, columns, context)
    rows = _without_footer(grid, rows, columns, context)
    id_column = find_id_column(grid, rows, columns, context, sheet)
    if id_column is None:
        return samples_in_rows(grid, rows, columns, None)
    context.notes.id_column = grid.header[id_column]
    kept = columns[columns != id_column]
    if len(kept) and kept[0] == columns[0] and grid.header[kept[0]] in ("", "Unnamed: 0"):
        context.notes.drop("columns", [f"column {kept[0] + 1}"], "row names beside the ids")
        kept = kept[1:]
    return samples_in_rows(grid, rows, kept, grid.written(id_column, rows))


def occupied(grid: Grid, context: Context) -> tuple[Ints, Ints]:
    """The rows and the columns that are not empty."""
    filled = grid.has_text | ~np.isnan(grid.cells)
    in_use = filled.any(axis=0) | np.fromiter(map(bool, grid.header), np.bool_, len(grid.header))
    context.notes.drop("columns", [f"column {column + 1}" for column in np.flatnonzero(~in_use)], "empty")
    columns = np.flatnonzero(in_use)
    has_values = filled.any(axis=1)
    if len(empty := np.flatnonzero(~has_values)):
        # A row named NA with no values is still a row.
        has_values[empty] = [bool(name) for name in grid.written(columns[0], empty)]
    context.notes.drop("lines", [f"{grid.unit} {line}" for line in grid.lines[~has_values]], "empty")
    return np.flatnonzero(has_values), columns


def variables_in_rows(grid: Grid, rows: Ints, columns: Ints, context: Context) -> Table:
    """Samples in columns, after a column of names and any that describe the variables."""
    given = context.options.id_column
    name_column = int(columns[0]) if given is None else position_of(given, grid.header, "id_column")
    columns = columns[columns != name_column]
    has_number, has_text = grid.has_number[rows], grid.has_text[rows]
    numeric_rows = 2 * has_number[:, columns].sum(axis=1) >= len(columns)
    describes = 2 * has_text[numeric_rows].sum(axis=0) > numeric_rows.sum()
    describes &= ~has_number[numeric_rows].any(axis=0)
    describes[columns] |= [bool(_VARIABLE_FACT.fullmatch(grid.header[column][:100])) for column in columns]
    dropped = [grid.header[column] for column in columns[describes[columns]]]
    context.notes.drop("columns", dropped, "about the variables, not a sample")
    columns = columns[~describes[columns]]
    if len(columns) > 2 and _SUMMARY.fullmatch(grid.header[columns[-1]]):
        _drop_summaries([grid.header[columns[-1]]], context)
        columns = columns[:-1]
    return samples_in_columns(grid, rows, columns, name_column, context)


_VARIABLE_FACT = re.compile(
    rf"{VARIABLE_ID.pattern}|description|chr|chromosome|start|end|strand|length|entrez.*|m/z|retention time",
    re.IGNORECASE,
)


def find_id_column(
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: "Sheet | None" = None
) -> int | None:
    options = context.options
    if options.id_column is not None:
        return position_of(options.id_column, grid.header, "id_column")
    sought = columns.tolist()
    sought = sought[:_ID_COLUMNS_SOUGHT] + sought[_ID_COLUMNS_SOUGHT:][-_ID_COLUMNS_SOUGHT:]
    declared = {*options.annotations, *options.text_columns}
    sought = [column for column in sought if grid.header[column] not in declared]
    if not sought or not len(rows):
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
    grid: Grid, rows: Ints, columns: Ints, context: Context, sheet: "Sheet"
) -> bool | None:
    id_column = find_id_column(grid, rows, columns, context, sheet)
    as_rows = sheet.agreement(grid.written(id_column, rows) if id_column is not None else [""] * len(rows))
    as_columns = sheet.agreement([grid.header[column] for column in columns[1:].tolist()])
    return None if as_rows == as_columns else as_columns > as_rows


def _has_label_row(grid: Grid, rows: Ints, columns: Ints) -> bool:
    """Whether some row gives a class for each column."""
    numeric = columns[1:][grid.has_number.any(axis=0)[columns[1:]]]
    if len(numeric) < 3 or not len(rows):
        return False
    others = np.setdiff1d(columns[1:], numeric)
    numbers_in_row = np.count_nonzero(grid.has_number, axis=1) - grid.has_number[:, columns[0]]
    for row in [rows[0], *rows[numbers_in_row[rows] == 0][:_LABEL_ROWS_SOUGHT]]:
        cells, is_label = grid.cells[row, numeric], grid.has_text[row, numeric]
        if not grid.has_text[row, columns[0]] or grid.has_text[row, others].any():
            continue
        name = grid.lexicon.texts[text_places(grid.cells[row, columns[:1]])[0]]
        if numbers_in_row[row]:
            few_values = 2 * len(np.unique(cells)) <= len(cells)
            if len(name) > 1 and OUTCOME_NAME.fullmatch(name) and few_values:
                return True
        elif 2 * is_label.sum() > len(numeric) and not re.fullmatch(r"(?i)units?|einheit", name):
            labels = {grid.lexicon.texts[place] for place in set(text_places(cells[is_label]).tolist())}
            if 1 < len(labels) < is_label.sum() and not all(map(STRAY.fullmatch, labels)):
                return True
    return False


def _without_footer(grid: Grid, rows: Ints, columns: Ints, context: Context) -> Ints:
    """Leave out the notes and the totals that stand below the samples."""
    notes, summaries = [], []
    end = len(rows)
    while end > 1 and grid.has_text[rows[end - 1], columns[0]]:
        row = rows[end - 1]
        first = grid.lexicon.texts[text_places(grid.cells[row, columns[:1]])[0]]
        if not (grid.has_text[row, columns[1:]].any() or grid.has_number[row, columns[1:]].any()):
            notes.append(f"{grid.unit} {grid.lines[row]}: {first}")
        elif (
            _SUMMARY.fullmatch(first)
            and not (
                grid.cells[rows[: end - 1], columns[0]].view(np.int64)
                == grid.cells[row, columns[:1]].view(np.int64)
            ).any()
        ):
            summaries.append(first)
        else:
            break
        end -= 1
    context.notes.drop("lines", notes[::-1], "no values, below the last sample")
    _drop_summaries(summaries[::-1], context)
    return rows[:end]


def _drop_summaries(names: list[str], context: Context) -> None:
    context.notes.drop("samples", names, "a summary of the samples")
    if names:
        context.notes.warn(
            "summary_dropped",
            f"{quoted(names[0])} is left out as a summary of the samples. Rename it if it is a sample.",
        )
