"""Tables as CSV that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Iterator
from typing import Any, TextIO

from numpy.typing import NDArray

from rfselect.arrays import Arrays
from rfselect.result import WHOLE_NUMBER_COLUMNS

_CELLS_AT_ONCE = 100_000
_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_chunks(table: Arrays) -> Iterator[str]:
    """The header, then the rows in pieces. Null is an empty cell, and floats read back exactly."""
    yield _lines([[spreadsheet_safe(name)] for name in table])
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


def _cells(name: str, column: NDArray[Any]) -> list[Any]:
    values = column.tolist()
    if column.dtype.kind == "b":
        return ["true" if value else "false" for value in values]
    if column.dtype.kind == "f":
        convert = int if name in WHOLE_NUMBER_COLUMNS else float
        return [convert(value) if value == value else None for value in values]
    return [spreadsheet_safe(value) if isinstance(value, str) else value for value in values]


def _lines(columns: list[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()
