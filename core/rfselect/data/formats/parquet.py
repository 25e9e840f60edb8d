"""Parquet files, through pyarrow."""

from typing import IO, Any

from rfselect.data.context import Context, library_failures, require_extra
from rfselect.data.labels import as_cell
from rfselect.data.table.grid import Grid, check_size
from rfselect.data.table.typed import TypedColumn, typed_grid

MAGIC = b"PAR1\x15"  # PAR1 is also a gene, but no text goes on with a control character.


def read_parquet(file: IO[bytes], context: Context) -> Grid:
    context.notes.format = "parquet"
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
        of_pandas = table.schema.pandas_metadata or {}
        # pandas writes its index last, and that is where the row names are.
        index = [name for name in of_pandas.get("index_columns", []) if isinstance(name, str)]
        # Only here does it show that a column of numbers was a categorical.
        categorical = {
            column["field_name"]: bool(column["metadata"]["ordered"])
            for column in of_pandas.get("columns", [])
            if column["pandas_type"] == "categorical"
        }
        named = sorted(
            zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
        )
        nested = [name for name, column in named if pa.types.is_nested(column.type)]
        context.notes.drop("columns", nested, "lists or records, not single values")
        columns = [
            _typed(name, column, categorical) for name, column in named if not pa.types.is_nested(column.type)
        ]
    return typed_grid(columns, context)


def _typed(name: str, column: Any, categorical: dict[str, bool]) -> TypedColumn:
    """`categorical` says of each of pandas' categoricals whether it is ordered."""
    import pyarrow as pa

    name = "" if name.startswith("__index_level_") else name
    if pa.types.is_dictionary(column.type):
        levels = [as_cell(level) for chunk in column.chunks for level in chunk.dictionary.to_pylist()]
        return TypedColumn(name, _texts(column), list(dict.fromkeys(levels)), column.type.ordered)
    if name in categorical:
        return TypedColumn(name, _texts(column), (), categorical[name])
    if pa.types.is_boolean(column.type):
        return TypedColumn(name, _texts(column))
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return TypedColumn(name, column.to_numpy())
    return TypedColumn(name, _texts(column.cast(pa.large_string())))


def _texts(column: Any) -> list[str]:
    """Equal cells share one string, since a long table repeats a few names millions of times."""
    coded = column.combine_chunks().dictionary_encode()
    texts = [*map(as_cell, coded.dictionary.to_pylist()), ""]
    return [texts[code] for code in coded.indices.cast("int64").fill_null(-1).to_pylist()]
