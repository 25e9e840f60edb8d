"""Rows of cells, from text or from a worksheet, that can be read more than once."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats
from rfselect.data.cells.lexicon import Decimal, Lexicon
from rfselect.data.context import Context
from rfselect.errors import InputError, cited

COMMENT_STARTS = ("#", "!", "//")
_ENDS_LIKE_A_ROW = re.compile(r"[\t;,|].*[\t;,|]-?\d[\d.]*\s*$")


class Record(NamedTuple):
    line: int
    cells: list[str]


class Block(NamedTuple):
    lines: Sequence[int]
    cells: Floats


class Source(ABC):
    """Lines are counted from 1, as an editor or a spreadsheet shows them."""

    unit = "line"
    n_lines: int
    head: list[Record]
    """The first records, with spaces around their cells stripped."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.notes_among_rows: list[str] = []
        self.has_uneven_rows = False
        self.rows_may_end_early = False

    @abstractmethod
    def records(self, first: int = 1, cells_needed: int = -1) -> Iterator[Record]:
        """From line `first` on. Cells after the first `cells_needed` may be left unsplit."""

    def records_at(self, lines: set[int], columns: list[int], width: int) -> Iterator[Record]:
        """These rows of a table that was parsed before, each with only the cells of `columns`."""
        records = self.records(min(lines, default=0), max(columns, default=0) + 1)
        return (Record(line, picked(cells, columns)) for line, cells in records if line in lines)

    def decimal(self, first: int, usual: Decimal | None = None) -> Decimal | None:
        """The decimal mark of the rows from line `first` on, if it is known. `usual` is the format's."""
        return self.context.options.decimal or usual

    def blocks(self, first: int, last: int, header: list[str], lexicon: Lexicon) -> Iterator[Block]:
        for record in self.records(first):
            if record.line > last:
                return
            yield self.parse([record], header, lexicon)

    def parse(self, records: Iterable[Record], header: list[str], lexicon: Lexicon) -> Block:
        width = len(header)
        lines, rows = [], []
        for line, cells in records:
            if len(cells) == width or self._fits(line, cells, header):
                self.has_uneven_rows |= len(cells) != width
                lines.append(line)
                rows.append(lexicon.row(cells[:width] + [""] * (width - len(cells))))
        return Block(lines, np.array(rows).reshape(-1, width))

    def _fits(self, line: int, cells: list[str], header: list[str]) -> bool:
        """Whether a record of another width than the header's is a row of the table, not a note."""
        if not any(cell.strip() for cell in cells):
            return False
        if not any(cell.strip() for cell in cells[len(header) :] + header[len(cells) :]):
            return True
        if (len(cells) == 1 and not _ENDS_LIKE_A_ROW.search(cells[0][-200:])) or cells[0].lstrip().startswith(
            COMMENT_STARTS
        ):
            self.notes_among_rows.append(f"{self.unit} {line}: {cells[0][:60]}")
            self.context.limits.check("max_texts", len(self.notes_among_rows), "lines of notes")
            return False
        # A last line without its line end is where a file was cut short.
        if self.rows_may_end_early and len(cells) < len(header) and line < self.n_lines:
            return True
        advice = "If the file is not cut short, use one delimiter throughout and NA for a missing value."
        if len(cells) > len(header):
            advice = "Put quotes around a cell that holds the delimiter, or set delimiter or header_line."
        raise InputError(
            f"{self.unit.capitalize()} {line}, which begins {cited(cells[0])}, has {len(cells):,} cells "
            f"where the table has {len(header):,}. {advice}",
            "ragged_row",
        )


def picked(cells: list[str], columns: list[int]) -> list[str]:
    return [cells[at].strip() if at < len(cells) else "" for at in columns]


def take_head(lines: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """Enough of the first lines to settle the dialect and the header on, however wide they are."""
    head: list[tuple[int, str]] = []
    rows = size = long_rows = 0
    for number, text in lines:
        head.append((number, text))
        size += len(text)
        if not text.removeprefix('"').startswith(COMMENT_STARTS):
            rows += 1
            long_rows += size > 100_000
        if rows == 150 or long_rows == 4 or len(head) == 1_000 or size > 50_000_000:
            break
    return head


class ListSource(Source):
    """Rows that are already in memory."""

    unit = "row"

    def __init__(self, rows: list[list[str]], context: Context) -> None:
        super().__init__(context)
        self._rows = rows
        self.n_lines = len(rows)
        self.head = []

    def records(self, first: int = 1, cells_needed: int = -1) -> Iterator[Record]:
        return map(Record, range(first, self.n_lines + 1), self._rows[first - 1 :])
