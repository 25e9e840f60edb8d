"""Reading a `JsonTable`."""

import re
from collections.abc import Sequence
from typing import IO

import numpy as np
from pydantic import JsonValue, ValidationError

from rfselect.arrays import Floats
from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context
from rfselect.data.json_table import JsonTable
from rfselect.data.labels import as_cell
from rfselect.data.table.grid import check_size
from rfselect.data.table.oriented import Table
from rfselect.errors import InputError, cited

MAGIC = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*("|\}|$)|\[\s*[\[{])')
Cell = float | str | bool | None


def json_content(file: IO[bytes], context: Context) -> bytes:
    context.limits.check("max_json_bytes", file.seek(0, 2), "bytes of JSON")
    file.seek(0)
    return file.read().removeprefix(b"\xef\xbb\xbf")


def read_json(content: bytes, context: Context) -> tuple[Table, dict[str, JsonValue]]:
    """The table, and those of `name`, `reference` and `metadata` that the body has."""
    context.notes.format = "json"
    body = _parsed(content)
    rows, names = body.values, body.variables
    check_size(len(rows), len(names), context)
    for position, row in enumerate(rows):
        _check_length(f"values.{position}", row, len(names), "variable")
    for name, column in body.annotations.items():
        _check_length(f"annotations.{cited(name)}", column, len(rows), "row of values")
    if body.sample_ids is not None:
        _check_length("sample_ids", body.sample_ids, len(rows), "row of values")
    lexicon = Lexicon(context, "point")
    cells = np.empty((len(rows), len(names)))
    for position, row in enumerate(rows):
        cells[position] = _values(row, lexicon)
    table = Table(
        cells,
        lexicon,
        np.arange(len(rows)),
        np.arange(len(names)),
        names,
        ids=None if body.sample_ids is None else list(map(str, body.sample_ids)),
        spell=lambda columns: [[as_cell(row[column]) for row in rows] for column in columns],
        place=lambda row, column: f"values.{row}.{column}",
        metadata={
            name: metadata_column(name, list(map(as_cell, column)), context)
            for name, column in body.annotations.items()
        },
    )
    return table, body.model_dump(include={"name", "reference", "metadata"}, exclude_none=True)


def _parsed(content: bytes) -> JsonTable:
    try:
        return JsonTable.model_validate_json(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        path = ".".join(str(step)[:60] for step in first["loc"][:3])
        raise InputError(
            f"{path or 'JSON table'}: {first['msg']}. A JSON table has variables and values, and may have "
            "sample_ids and annotations.",
            "invalid_json",
        ) from None


def _check_length(path: str, items: Sequence[object], expected: int, unit: str) -> None:
    if len(items) != expected:
        raise InputError(
            f"{path} has {len(items):,} items, but needs {expected:,}: one for each {unit}.", "size_mismatch"
        )


def _values(row: list[Cell], lexicon: Lexicon) -> Floats:
    if set(map(type, row)) <= {float, type(None)}:
        return lexicon.numbers(np.array(row, dtype=np.float64))
    values = lexicon.numbers(np.array([cell if isinstance(cell, float) else np.nan for cell in row]))
    for position, cell in enumerate(row):
        if isinstance(cell, str | bool):
            values[position] = lexicon[as_cell(cell)]
    return values
