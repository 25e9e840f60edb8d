"""A grid from columns that have types of their own, as in Parquet and in R."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Ints
from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context
from rfselect.data.labels import as_cell
from rfselect.data.table.grid import Grid
from rfselect.errors import InputError


class TypedColumn(NamedTuple):
    name: str
    cells: NDArray[Any] | list[str]
    """Numbers, with NaN for missing, or texts."""
    levels: Sequence[str] | None = None
    """As in `Grid.categories`."""
    is_ordered: bool = False


def typed_grid(columns: Sequence[TypedColumn], context: Context) -> Grid:
    if not columns or not len(columns[0].cells):
        raise InputError("The file holds no rows of values.", "no_table")
    lexicon = Lexicon(context, context.options.decimal)
    cells = np.empty((len(columns[0].cells), len(columns)), order="F")
    for position, (_, own, *_) in enumerate(columns):
        cells[:, position] = (
            lexicon.row(own) if isinstance(own, list) else lexicon.numbers(own.astype(np.float64))
        )

    def spell(rows: Ints, wanted: Ints) -> list[list[str]]:
        return list(map(list, zip(*(_written(columns[at], rows) for at in wanted.tolist()), strict=True)))

    header = [column.name.strip() for column in columns]
    categories = {at: column.levels for at, column in enumerate(columns) if column.levels is not None}
    context.notes.ordered += [name for name, column in zip(header, columns, strict=True) if column.is_ordered]
    return Grid(header, cells, lexicon, spell, np.arange(1, len(cells) + 1), categories=categories)


def _written(column: TypedColumn, rows: Ints) -> list[str]:
    if isinstance(column.cells, list):
        return [column.cells[row].strip() for row in rows.tolist()]
    return [as_cell(number) if number == number else "" for number in column.cells[rows].tolist()]
