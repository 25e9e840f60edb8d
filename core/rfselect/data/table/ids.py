"""Which column names a table's rows."""

import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.names import (
    OTHER_ID,
    OUTCOME_NAME,
    SAMPLE_ID,
    VARIABLE_ID,
    is_id_name,
    names_rows,
    repeated,
)
from rfselect.data.context import Context, position_of
from rfselect.data.table.grid import Grid
from rfselect.errors import InputError, cited, remedy

_ID_COLUMNS_SOUGHT = 200


class ListedSamples(Protocol):
    """What a sample sheet can tell about the data's layout."""

    def agreement(self, ids: Sequence[str]) -> float: ...

    def likeness(self, ids: Sequence[str]) -> float: ...

    def lists(self, sample: str) -> bool: ...


def may_hold_names(grid: Grid, rows: Ints, column: int) -> bool:
    """A column called "protein" may also hold an amount, and one called "compound" a treatment."""
    cells = grid.cells[rows, column]
    is_amount = not grid.has_text[rows, column].any() and (cells % 1 > 0).any()
    return not is_amount and 2 * _count_distinct(cells) > len(rows)


def _count_distinct(cells: Floats) -> int:
    """Ten times as fast as `np.unique`."""
    ordered = np.sort(cells.view(np.int64))
    return len(cells) - int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def find_name_column(grid: Grid, columns: Ints, context: Context, sheet: ListedSamples | None = None) -> int:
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
            f"The first column, {cited(grid.header[first])}, is a sample, so the variables have no names. "
            "Add a column of names or, if there is one, set id_column.",
            "no_variable_names",
            remedy("id_column"),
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
        return _count_distinct(cells) == len(rows) or not repeated(grid.written(column, rows))

    named = [column for column in sought if SAMPLE_ID.fullmatch(grid.header[column][:100])]
    if named:
        return next(filter(identifies, named), named[0])
    first = sought[0]
    name = grid.header[first]
    if first == columns[0] and not OUTCOME_NAME.fullmatch(name):
        if not name or (VARIABLE_ID.fullmatch(name[:100]) and may_hold_names(grid, rows, first)):
            return first
        if grid.has_text[rows, first].any() or names_rows(name):
            mostly_text = 2 * grid.has_text[rows, first].sum() > len(rows)
            if (
                (mostly_text or is_id_name(name))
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
