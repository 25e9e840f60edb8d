"""AnnData files, through anndata: `X` holds the variables and `obs` the annotations."""

import warnings
from typing import IO, Any

import numpy as np

from rfselect.data.categories import metadata_column
from rfselect.data.cells import Lexicon
from rfselect.data.context import Context, library_failures
from rfselect.data.dataset import Column, number_label
from rfselect.data.grid import check_size
from rfselect.data.table import Table
from rfselect.errors import InputError


def read_h5ad(file: IO[bytes], context: Context) -> Table:
    context.notes.format = "h5ad"
    lexicon = Lexicon(context)
    with library_failures("h5ad", "h5ad"), warnings.catch_warnings():
        import anndata
        import h5py
        from scipy import sparse

        warnings.simplefilter("ignore")  # They concern the old layout and repeated names.
        with h5py.File(file) as store:
            _check_store(store, context)
        content = anndata.read_h5ad(file)
        matrix = content.X
        if sparse.issparse(matrix):
            matrix.check_format(full_check=True)
            matrix = matrix.astype(np.float64).toarray()
        cells = lexicon.numbers(matrix)
        names, ids = list(map(str, content.var_names)), list(map(str, content.obs_names))
        if cells.shape != (len(ids), len(names)):
            raise InputError("The h5ad file's X does not have the size of its obs and var.", "size_mismatch")
        metadata = {
            str(name): _annotation(str(name), column, context) for name, column in content.obs.items()
        }
        unused = ["raw"] * (content.raw is not None) + [f"layers/{name}" for name in content.layers if name]
    context.notes.drop("matrices", unused, "only X is read")
    return Table(
        cells,
        lexicon,
        np.arange(len(ids)),
        np.arange(len(names)),
        names,
        ids,
        spell=lambda columns: [list(map(number_label, cells[:, column])) for column in columns],
        place=lambda row, _: f"Row {row + 1} of X",
        metadata=metadata,
    )


def _annotation(name: str, column: Any, context: Context) -> Column:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return metadata_column(name, ["" if absent else str(value) for value, absent in pairs], context)


def _check_store(store: Any, context: Context) -> None:
    """Refuse what is too large, or points to other files, before any of it is loaded."""
    import h5py

    links: list[tuple[str, Any]] = []
    store.visititems_links(lambda name, link: links.append((name, link)))
    elsewhere = InputError("The h5ad file refers to other files. Write it as one file.", "unsupported_format")
    if not all(isinstance(link, h5py.HardLink) for _, link in links):
        raise elsewhere
    arrays = [item for name, _ in links if isinstance(item := store[name], h5py.Dataset)]
    if any(array.is_virtual or array.external for array in arrays):
        raise elsewhere
    if "X" not in store or "obs" not in store:
        raise InputError("The file is HDF5, but not AnnData with a matrix X.", "unsupported_format")
    matrix = store["X"]
    is_dense = isinstance(matrix, h5py.Dataset)
    samples, variables = (
        matrix.shape if is_dense else matrix.attrs.get("shape", matrix.attrs.get("h5sparse_shape"))
    )
    check_size(int(samples), int(variables), context)
    context.limits.check("max_unpacked_bytes", sum(array.nbytes for array in arrays), "unpacked bytes")
