"""A table's cells as the file lays them out, before rows and columns have a meaning."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.cells.lexicon import Lexicon, is_text
from rfselect.data.context import Context
from rfselect.data.rows.source import Source
from rfselect.data.table.header import Header
from rfselect.errors import InputError


@dataclass(eq=False)
class Grid:
    header: list[str]
    cells: Floats
    """The rows below the header, coded by `lexicon`."""
    lexicon: Lexicon
    spell: Callable[[Ints, Ints], list[list[str]]]
    """The cells of these rows and columns as they are written, row by row. It reads the file again."""
    lines: Ints
    unit: str = "row"

    @cached_property
    def has_text(self) -> Flags:
        return is_text(self.cells)

    @cached_property
    def has_number(self) -> Flags:
        return np.isfinite(self.cells)

    def written(self, column: int, rows: Ints | None = None) -> list[str]:
        """A column of names or ids, in which `007` and `NA` are texts like any other."""
        rows = np.arange(len(self.cells)) if rows is None else rows
        cells = self.cells[rows, column]
        if is_text(cells).all():
            return self.lexicon.texts_of(cells)
        return [row[0] for row in self.spell(rows, np.array([column]))]

    def text(self, row: int, column: int) -> str:
        return self.lexicon.text(self.cells[row, column])

    def place(self, row: int, column: int) -> str:
        return f"{self.unit.capitalize()} {self.lines[row]}, column {column + 1}"


def check_size(rows: int, columns: int, context: Context) -> None:
    """Refuse a table that is too large whichever way round it is."""
    limits = context.limits
    limits.check("max_cells", rows * columns, f"cells ({rows:,} rows by {columns:,} columns)")
    if columns > limits.max_samples + limits.max_annotations:
        limits.check("max_variables", columns - limits.max_annotations, "variables")


def check_extent(source: Source, header: Header) -> None:
    """Refuse a table that is too large by the count of its lines, before any of them is parsed."""
    context, rows = source.context, source.n_lines - header.line - 1
    check_size(rows, header.width, context)
    beyond_annotations = rows - context.limits.max_annotations
    if beyond_annotations > context.limits.max_samples and not context.options.long:
        context.limits.check(
            "max_variables", beyond_annotations, "rows, whether they are variables or samples"
        )


def read_grid(source: Source, header: Header, last: int | None = None) -> Grid:
    """The rows below `header`, up to line `last`."""
    context, first, width = source.context, header.line + 1, header.width
    check_extent(source, header)
    lexicon = Lexicon(context, source.decimal(first))
    names = _aligned(header, source)
    cells, lines = np.empty((source.n_lines - header.line, width)), array("q")
    for block in source.blocks(first, last or source.n_lines, names, lexicon):
        cells[len(lines) : len(lines) + len(block.lines)] = block.cells
        lines.extend(block.lines)
    if not lines:
        raise InputError("The table has no rows below its header.", "no_table")
    if notes := source.notes_among_rows:
        context.notes.drop("lines", notes, "a note, not a row of the table")
    line_of_row = np.array(lines)

    def spell(rows: Ints, columns: Ints) -> list[list[str]]:
        wanted, positions = line_of_row[rows].tolist(), columns.tolist()
        written = {
            line: [row[at].strip() if at < len(row) else "" for at in positions]
            for line, row in islice(source.records_at(set(wanted), positions, width), len(set(wanted)))
        }
        return [written[line] for line in wanted]

    return Grid(names, cells[: len(lines)], lexicon, spell, line_of_row, source.unit)


def _aligned(header: Header, source: Source) -> list[str]:
    """A header that is one cell short lacks a name for R's row names, or for a trailing delimiter."""
    if len(header.names) == header.width:
        return header.names
    rows = (cells for _, cells in source.records(header.line + 1) if len(cells) == header.width)
    return ["", *header.names] if any(cells[-1].strip() for cells in rows) else [*header.names, ""]
