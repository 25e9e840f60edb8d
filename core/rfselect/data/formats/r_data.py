"""R's rds and RData files that hold a data frame or a matrix, through rdata."""

import re
import warnings
from typing import IO, Any

import numpy as np

from rfselect.data.context import Context, choose_layer, note_layer, require_extra
from rfselect.data.isolation import Loaded, allow_memory, allow_time, load_isolated
from rfselect.data.labels import as_cell
from rfselect.data.table.grid import Grid, check_size
from rfselect.data.table.typed import TypedColumn, typed_grid
from rfselect.errors import InputError

MAGIC = re.compile(rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]|A\n[23]\n\d+\n")
_MEMORY_PER_BYTE = 100
_SLOWNESS = 50  # rdata parses in Python.
_LATIN_1 = 1 << 2
_LEAST_MEMORY = 1 << 30


def read_r_data(file: IO[bytes], context: Context) -> Grid:
    context.notes.format = "r_data"
    require_extra("r", "rdata")
    about, (numbers,) = load_isolated(load_r_data, file, "R data", context)
    if about["layer"]:
        note_layer(about["layer"], about["layers"], context)
    context.notes.drop("columns", about["nested"], "lists or matrices, not single values")
    numeric = iter(numbers)
    columns = [
        TypedColumn(name, next(numeric) if texts is None else texts, *categories)
        for name, texts, *categories in about["columns"]
    ]
    return typed_grid(columns, context)


def load_r_data(file: IO[bytes], context: Context) -> Loaded:
    """In the child process, since a few bytes can stand for a vector of any length."""
    import rdata

    warnings.simplefilter("ignore")
    content = file.read()
    allow_time(_SLOWNESS * len(content), context)
    allow_memory(_LEAST_MEMORY + _MEMORY_PER_BYTE * len(content))
    is_workspace = content.startswith(b"RD")
    parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
    objects = _pairs(parsed.object) if is_workspace else {"": parsed.object}
    tables = [name for name, own in objects.items() if _is_frame(own) or _is_matrix(own)]
    if not tables:
        raise InputError(
            "The file holds no data frame and no plain matrix. In R, take the table out of its object, "
            "as with as.matrix(assay(x)), x$counts or as.data.frame(otu_table(x)), and use saveRDS.",
            "unsupported_format",
        )
    layer = choose_layer(tables, context) if is_workspace else ""
    named = _columns(objects[layer], context)
    typed = [column for _, column in named if column is not None]
    numbers = [column.cells for column in typed if not isinstance(column.cells, list)]
    about = {
        "layer": layer,
        "layers": tables,
        "nested": [name for name, column in named if column is None],
        "columns": [
            (name, cells if isinstance(cells, list) else None, *rest) for name, cells, *rest in typed
        ],
    }
    if len({len(column.cells) for column in typed}) > 1:
        raise InputError("The table's columns differ in length.", "size_mismatch")
    return about, [np.array(numbers, np.float64)]


def _pairs(pairlist: Any) -> dict[str, Any]:
    """R keeps a workspace's objects, and an object's attributes, as a linked list of named values."""
    pairs = {}
    while pairlist is not None and pairlist.tag is not None:
        symbol = pairlist.tag.referenced_object or pairlist.tag
        value, pairlist = pairlist.value
        pairs[symbol.value.value.decode()] = value
    return pairs


def _classes(own: Any) -> list[bytes]:
    classes = _pairs(own.attributes).get("class")
    return [] if classes is None else [name.value for name in classes.value]


def _is_frame(own: Any) -> bool:
    return own.info.type.name == "VEC" and b"data.frame" in _classes(own)


def _is_matrix(own: Any) -> bool:
    sizes = _pairs(own.attributes).get("dim")
    return own.info.type.name in ("REAL", "INT", "LGL", "STR") and sizes is not None and len(sizes.value) == 2


def _columns(table: Any, context: Context) -> list[tuple[str, TypedColumn | None]]:
    """The row names, if there are any, and then the columns. None for one that is not a plain vector."""
    attributes = _pairs(table.attributes)
    if _is_frame(table):
        names, row_names = _texts(attributes["names"]), attributes["row.names"]
        check_size(len(table.value[0].value) if names else 0, len(names), context)
        columns = [(name, _column(name, own)) for name, own in zip(names, table.value, strict=True)]
        # For a frame without row names, R stores NA and the count of its rows.
        rows = _texts(row_names)
        rows = [] if row_names.info.type.name != "STR" and rows[:1] == [""] else rows
    else:
        height, width = map(int, attributes["dim"].value)
        check_size(height, width, context)
        rows, names = (
            [_texts(own) for own in attributes["dimnames"].value] if "dimnames" in attributes else [[], []]
        )
        names = names or [f"V{number + 1}" for number in range(width)]
        cells = _cells(table)
        columns = [
            (name, TypedColumn(name, cells[at * height : (at + 1) * height])) for at, name in enumerate(names)
        ]
    return [("", TypedColumn("", rows)), *columns] if rows else columns


def _column(name: str, own: Any) -> TypedColumn | None:
    attributes, classes = _pairs(own.attributes), _classes(own)
    if (
        own.info.type.name not in ("REAL", "INT", "LGL", "STR")
        or len(getattr(attributes.get("dim"), "value", ())) > 1
    ):
        return None
    cells = _cells(own)
    if b"factor" in classes:
        levels = _texts(attributes["levels"])
        return TypedColumn(
            name,
            [levels[int(code) - 1] if code == code else "" for code in cells],
            levels,
            b"ordered" in classes,
        )
    if b"Date" in classes or b"POSIXct" in classes:
        times = np.floor(cells).astype("datetime64[D]" if b"Date" in classes else "datetime64[s]")
        return TypedColumn(name, np.where(np.isnat(times), "", times.astype(str)).tolist())
    if b"integer64" in classes:  # Whole numbers, kept in the bits of doubles.
        whole = np.asarray(own.value, np.float64).view(np.int64)
        return TypedColumn(name, ["" if n == np.iinfo(np.int64).min else str(n) for n in whole.tolist()])
    return TypedColumn(name, cells)


def _cells(vector: Any) -> Any:
    if vector.info.type.name in ("STR", "LGL"):
        return _texts(vector)
    return np.ma.filled(np.ma.asarray(vector.value).astype(np.float64), np.nan)


def _texts(vector: Any) -> list[str]:
    if vector.info.type.name == "STR":
        return [
            (cell.value or b"").decode("cp1252" if cell.info.gp & _LATIN_1 else "utf-8")
            for cell in vector.value
        ]
    return [] if vector.value is None else list(map(as_cell, vector.value.tolist()))
