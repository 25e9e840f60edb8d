"""A table's cells as the file lays them out, before rows and columns have a meaning."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.cells.lexicon import Decimal, Lexicon, is_filled, is_text
from rfselect.data.cells.names import VALUE_NAME
from rfselect.data.context import Context
from rfselect.data.rows.source import Source
from rfselect.data.table.header import Header
from rfselect.errors import InputError

WIDEST_LONG_TABLE = 60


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
    categories: dict[int, Sequence[str]] = field(default_factory=dict)
    """The columns that the file declares to be categories, with their levels in order if it lists them."""
    titles: Sequence[str] = ()
    """The lines above the header."""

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

    def row_per_sample(self, rows: Ints, column: int, sample_of: Ints) -> tuple[Ints, Ints]:
        """Among several `rows` of each sample: one that has its cell in `column`, and those that differ."""
        known = is_filled(self.cells[rows, column])
        own = np.zeros(sample_of.max() + 1, np.int64)
        own[sample_of] = rows
        own[sample_of[known]] = rows[known]
        bits = self.cells[:, column].view(np.int64)
        return own, np.flatnonzero((bits[rows] != bits[own[sample_of]]) & known)

    def mark_missing(self, spelling: str, columns: slice | int = slice(None)) -> None:
        """Blank the cells that hold a format's own word or number for a missing value."""
        cells = self.cells[:, columns]
        cells[cells.view(np.int64) == np.float64(self.lexicon[spelling]).view(np.int64)] = np.nan
        self.__dict__.pop("has_text", None)
        self.__dict__.pop("has_number", None)


def check_size(rows: int, columns: int, context: Context, n_bytes: int | None = None) -> None:
    """Refuse a table that is too large whichever way round it is. `n_bytes` are a compact matrix's."""
    limits, shape = context.limits, f"{rows:,} rows by {columns:,} columns"
    if n_bytes is None:
        limits.check("max_cells", rows * columns, f"cells ({shape})")
    else:
        # However little memory a cell takes, it takes time.
        counted = -(-max(n_bytes, rows * columns) // 8)
        limits.check("max_cells", counted, f"cells ({shape}, of which each 8 bytes count as one cell)")
        if rows > limits.max_samples:
            limits.check("max_variables", rows - limits.max_annotations, "variables or samples")
    if columns > limits.max_samples + limits.max_annotations:
        limits.check("max_variables", columns - limits.max_annotations, "variables")


def may_be_long(names: list[str]) -> bool:
    return len(names) <= WIDEST_LONG_TABLE and any(VALUE_NAME.fullmatch(name[:100]) for name in names)


def check_extent(source: Source, header: Header) -> None:
    """Refuse a table that is too large by the count of its lines, before any of them is parsed."""
    context, rows = source.context, source.n_lines - header.line - 1
    check_size(rows, header.width, context)
    beyond_annotations = rows - context.limits.max_annotations
    if beyond_annotations > context.limits.max_samples and not (
        context.options.long or may_be_long(header.names)
    ):
        context.limits.check(
            "max_variables", beyond_annotations, "rows, whether they are variables or samples"
        )


def read_grid(
    source: Source, header: Header, last: int | None = None, usual_decimal: Decimal | None = None
) -> Grid:
    """The rows below `header`, up to line `last`."""
    context, first, width = source.context, header.line + 1, header.width
    check_extent(source, header)
    lexicon = Lexicon(context, source.decimal(first, usual_decimal))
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
        written = dict(islice(source.records_at(set(wanted), positions, width), len(set(wanted))))
        return [written[line] for line in wanted]

    titles = [" ".join(cells) for line, cells in source.head if line < header.line]
    categories = _declared_categories(source, width)
    return Grid(names, cells[: len(lines)], lexicon, spell, line_of_row, source.unit, categories, titles)


def _declared_categories(source: Source, width: int) -> dict[int, Sequence[str]]:
    """By QIIME 2's row of types below the header, or cBioPortal's above it."""
    for _, cells in source.head:
        if cells and cells[0].startswith("#"):
            types = [cell.lstrip("#").lower() for cell in cells[:width]]
            if types[0] == "q2:types" or set(types) <= {"string", "number", "boolean"}:
                return {column: () for column, name in enumerate(types) if name in ("categorical", "string")}
    return {}


def _aligned(header: Header, source: Source) -> list[str]:
    """A header that is one cell short lacks a name for R's row names, or for a trailing delimiter."""
    if len(header.names) == header.width:
        return header.names
    rows = (cells for _, cells in source.records(header.line + 1) if len(cells) == header.width)
    return ["", *header.names] if any(cells[-1].strip() for cells in rows) else [*header.names, ""]
