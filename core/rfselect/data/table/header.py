"""Finding a table's header below its titles and comments."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rfselect.data.cells.categories import STRAY
from rfselect.data.cells.lexicon import MISSING, is_number, parse_number
from rfselect.data.cells.names import names_rows
from rfselect.data.rows.dialect import usual_width
from rfselect.data.rows.source import COMMENT_STARTS, Record, Source
from rfselect.errors import InputError

_CELLS_JUDGED = 200
Rows = Sequence[list[str]]


class Header(NamedTuple):
    line: int
    names: list[str]
    width: int
    """Of the rows below, which R writes one cell wider than the header."""
    is_data: bool = False
    """The line looks like the rows below it, so the table seems to have no header."""


def find_header(source: Source) -> Header:
    head = [record for record in source.head if any(record.cells) and record.cells[0][:4] != "#q2:"]
    plain = [record for record in head if not record.cells[0].startswith(COMMENT_STARTS)] or head
    if len(head) < 2 or (width := usual_width(len(record.cells) for record in plain)) < 2:
        raise InputError(
            "The file holds no table: that takes a header, and rows of two or more cells below it.",
            "no_table",
        )
    position = 0 if source.context.options.header_line else _header_position(head, width)
    line, names = head[position]
    below = [record.cells for record in head[position + 1 :]]
    width = usual_width(map(len, below))
    titles = [f"{source.unit} {number}: {next(filter(None, cells))}" for number, cells in head[:position]]
    source.context.notes.drop("lines", titles, "above the header")
    source.context.notes.dialect["header_line"] = str(line)
    rows = [cells[:_CELLS_JUDGED] for cells in below if len(cells) == len(names)]
    is_data = not source.context.options.header_line and _is_data(names[:_CELLS_JUDGED], rows)
    return Header(line, names, width if width == len(names) + 1 else len(names), is_data)


def _header_position(head: list[Record], width: int) -> int:
    rows = [record.cells[:_CELLS_JUDGED] for record in head]
    full = [row for row, record in zip(rows, head, strict=True) if len(record.cells) == width]
    used = [column for column, cells in enumerate(zip(*full, strict=True)) if any(cells)]
    # cBioPortal's comments have a cell for each column, and only the line below them says what it is.
    for at in range(1, len(rows) - 1):
        if rows[at - 1][0].startswith(COMMENT_STARTS) and not rows[at][0].startswith(COMMENT_STARTS):
            is_above_data = all(
                len(set(row[1:])) < 2 or row[0].startswith(COMMENT_STARTS) for row in rows[:at]
            )
            if (
                is_above_data
                and len(head[at].cells) == width
                and names_rows(rows[at][0])
                and _all_words(rows[at])
            ):
                return at
            break
    for position, (row, record) in enumerate(zip(rows[:-1], head, strict=False)):
        filled = sum(map(bool, row))
        is_comment = row[0].startswith(COMMENT_STARTS)
        below = rows[position + 1 :]
        if len(record.cells) == width and all(row[column] for column in used[1:]) and not is_comment:
            return position + _groups_columns(row, below[0])
        sparse = 2 * filled <= len(used) > 2 or (filled == 1 and sum(map(bool, below[0])) == 1)
        misfit_comment = is_comment and (len(record.cells) != width or filled == 1)
        if not (sparse or misfit_comment or _names_follow(below, filled)):
            return position
    return 0


def _groups_columns(row: list[str], below: list[str]) -> bool:
    """Whether `row` repeats headings above the names themselves."""
    return 3 * len(set(row)) <= 2 * len(row) and names_rows(below[0]) and _all_words(below)


def _all_words(row: list[str]) -> bool:
    return len(set(row)) == len(row) and not any(map(is_number, row))


def _names_follow(rows: Rows, filled_above: int) -> bool:
    """Whether a row of names comes before the first row of numbers."""
    for position, row in enumerate(rows[:10]):
        cells = [cell for cell in row if cell]
        if len(cells) < 2:
            continue
        below = [other for other in rows[position + 1 : position + 20] if len(other) == len(row)]
        if names_rows(cells[0]) and not any(map(is_number, cells[1:2])) and len(set(cells)) == len(cells):
            return True
        if any(map(is_number, cells)):
            if 2 * len(cells) > max(map(len, rows)):
                return False
            continue
        words = {cell for cell in cells if cell.lower() not in MISSING}
        if below and 5 * len(words) > 4 * len(cells):
            columns = list(zip(row, zip(*below, strict=True), strict=True))[1:]
            if any(
                cell in words
                and (any(map(is_number, column)) or (filled_above == 1 and _heads(cell, column)))
                for cell, column in columns
            ):
                return True
    return False


def _heads(cell: str, column: Sequence[str]) -> bool:
    """Whether `cell` stands above a column of repeated labels, and is not one of them."""
    return cell not in column and len(set(column)) < len(column)


def _is_data(row: list[str], below: Rows) -> bool:
    if not below or not row[0] or names_rows(row[0]):
        return False
    numbers = []
    for cell, column in zip(row, zip(*below, strict=True), strict=True):
        if cell.lower() in MISSING or STRAY.fullmatch(cell):
            continue
        if is_number(cell):
            numbers.append(parse_number(cell, "point") or parse_number(cell, "comma") or 0.0)
        elif any(map(is_number, column)) or _heads(cell, column):
            return False
    # Wavelengths, masses and sample numbers are names, and come in order.
    steps = {(after > before) - (after < before) for before, after in pairwise(numbers)}
    return bool(numbers) and not (len(numbers) >= 6 and steps in ({1}, {-1}))
