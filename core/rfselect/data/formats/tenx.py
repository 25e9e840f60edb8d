"""Matrix Market files, with the features and barcodes that Cell Ranger writes beside them."""

import re
from typing import IO

from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context, library_failures
from rfselect.data.isolation import Loaded, allow_time, load_isolated
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.rows.lines import TextFile
from rfselect.data.table.grid import check_size
from rfselect.data.table.matrix import NamedMatrix
from rfselect.data.unpacking import Parcel
from rfselect.errors import InputError

MAGIC = b"%%MatrixMarket"
_BYTES_PER_ENTRY = 12


def read_matrix_market(parcel: Parcel, context: Context) -> NamedMatrix:
    from scipy import sparse

    about, arrays = load_isolated(load_matrix_market, parcel.file, "Matrix Market", context)
    with library_failures("Matrix Market"):
        values = sparse.csc_array(tuple(arrays), shape=about["shape"])
    prefix = re.sub(r"(matrix)?\.mtx(\.\w+)?$", "", parcel.name)
    features = _rows_of(
        parcel.beside(prefix + "features.tsv") or parcel.beside(prefix + "genes.tsv"), context
    )
    barcodes = _rows_of(parcel.beside(prefix + "barcodes.tsv"), context)
    context.notes.format = "10x"
    if context.options.orientation != "samples_in_rows":
        context.notes.orientation, values = "samples_in_columns", values.T
    for what, rows, count in [
        ("barcodes", barcodes, values.shape[0]),
        ("features", features, values.shape[1]),
    ]:
        if rows is None:
            context.notes.warn(
                "unnamed_matrix",
                f"No {what}.tsv came with the matrix, so its {count:,} {what} are numbered from 1. Give the "
                "matrix's whole folder, or a zip of it.",
            )
        elif len(rows) != count:
            raise InputError(
                f"The matrix has {count:,} {what}, but their file lists {len(rows):,}.", "size_mismatch"
            )
    if features is None:
        names = [f"feature {number + 1}" for number in range(values.shape[1])]
    else:
        names = told_apart([row[:2][-1] for row in features], [row[0] for row in features])
    return NamedMatrix(Sparse.of(values), names, None if barcodes is None else [row[0] for row in barcodes])


def load_matrix_market(file: IO[bytes], context: Context) -> Loaded:
    """In the child process, since SciPy's parser is C++."""
    from scipy import io, sparse

    lines = (line for line in file if line.strip() and not line.startswith(b"%"))
    rows, columns, *entries = map(int, next(lines).split())
    size = file.seek(0, 2)
    if (entries or [rows * columns // 2])[0] > size:
        raise InputError(
            "The matrix is cut short: it promises more entries than it has bytes.", "damaged_file"
        )
    check_size(rows, columns, context, _BYTES_PER_ENTRY * (entries or [rows * columns])[0])
    allow_time(size, context)
    file.seek(0)
    matrix = sparse.csc_array(io.mmread(file))
    if matrix.dtype.kind == "c":
        raise InputError("The matrix holds complex numbers.", "not_numeric")
    return {"shape": matrix.shape}, [matrix.data, matrix.indices, matrix.indptr]


def _rows_of(file: IO[bytes] | None, context: Context) -> list[list[str]] | None:
    return None if file is None else TextFile(file, context).split("\t")
