"""Parquet files, through pyarrow."""

from typing import IO, Any

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context, library_failures, require_extra
from rfselect.data.labels import as_cell
from rfselect.data.table.grid import Grid, check_size
from rfselect.errors import InputError


def read_parquet(file: IO[bytes], context: Context) -> Grid:
    context.notes.format = "parquet"
    lexicon = Lexicon(context, context.options.decimal)
    require_extra("parquet", "pyarrow")
    with library_failures("Parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        reader = pq.ParquetFile(file)
        about = reader.metadata
        check_size(about.num_rows, about.num_columns, context)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        context.limits.check("max_unpacked_bytes", unpacked, "unpacked bytes")
        table = reader.read(use_threads=False)
        # pandas writes its index last, and that is where the row names are.
        index = [
            name
            for name in (table.schema.pandas_metadata or {}).get("index_columns", [])
            if isinstance(name, str)
        ]
        named = sorted(
            zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
        )
        nested = [name for name, column in named if pa.types.is_nested(column.type)]
        context.notes.drop("columns", nested, "lists or records, not single values")
        named = [(name, column) for name, column in named if not pa.types.is_nested(column.type)]
        cells = np.empty((table.num_rows, len(named)), order="F")
        for position, (_, column) in enumerate(named):
            cells[:, position] = _values(column, lexicon)
    if not cells.size:
        raise InputError("The Parquet file holds no rows of values.", "no_table")

    def spell(rows: Ints, columns: Ints) -> list[list[str]]:
        with library_failures("Parquet"):
            written = [_texts(named[column][1].take(rows)) for column in columns.tolist()]
        return list(map(list, zip(*written, strict=True)))

    header = ["" if name.startswith("__index_level_") else name.strip() for name, _ in named]
    return Grid(header, cells, lexicon, spell, np.arange(1, len(cells) + 1))


def _values(column: Any, lexicon: Lexicon) -> Floats:
    import pyarrow as pa

    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return lexicon.numbers(column.to_numpy())
    return lexicon.row(_texts(column))


def _texts(column: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
        return list(map(as_cell, column.to_pylist()))
    return [text.strip() for text in column.cast(pa.large_string()).fill_null("").to_pylist()]
