"""Tables as CSV that a spreadsheet can open safely."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

from numpy.typing import NDArray

from rfselect.arrays import Arrays
from rfselect.result import WHOLE_NUMBER_COLUMNS

_CELLS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[,;\t\r\n"]')
_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_chunks(table: Arrays) -> Iterator[str]:
    """The header, then the rows in pieces, for UTF-8. Null is an empty cell, and floats read back exactly."""
    # Excel needs a byte-order mark to see UTF-8. pandas and R skip it, and plain ASCII is better without.
    texts = (str(cell) for column in table.values() if column.dtype.kind in "OUT" for cell in column.tolist())
    mark = "" if all(map(str.isascii, chain(table, texts))) else "\ufeff"
    yield mark + _lines([[_csv_cell(spreadsheet_safe(name))] for name in table])
    step = max(1, _CELLS_AT_ONCE // max(1, len(table)))
    for start in range(0, max(map(len, table.values()), default=0), step):
        yield _lines([_cells(name, column[start : start + step]) for name, column in table.items()])


def write_csv(table: Arrays, stream: TextIO) -> None:
    """Write to a stream that was opened with `newline=""`."""
    stream.writelines(csv_chunks(table))


def spreadsheet_safe(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS):
        is_negative_number = text[0] == "-" and text[1:].replace(".", "", 1).isdecimal()
        return text if is_negative_number else "'" + text
    return text


def _csv_cell(text: str) -> str:
    """Semicolons and tabs are quoted too: some spreadsheets split on them, which could bare a formula."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cells(name: str, column: NDArray[Any]) -> list[str]:
    values = column.tolist()
    if column.dtype.kind == "b":
        return ["true" if value else "false" for value in values]
    if column.dtype.kind in "fiu":
        written = "{:.0f}".format if name in WHOLE_NUMBER_COLUMNS else repr
        return [written(value) if value == value else "" for value in values]
    return ["" if value is None else _csv_cell(spreadsheet_safe(str(value))) for value in values]


def _lines(columns: list[list[str]]) -> str:
    return "".join(",".join(row) + "\r\n" for row in zip(*columns, strict=True))
