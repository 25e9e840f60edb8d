"""The process that loads an h5ad file, since libhdf5 can hang or crash on a damaged one.

It takes the limits as its argument and the file as standard input. It writes a line of JSON, with an error or
with the names and annotations, and then the matrix as .npy.
"""

import faulthandler
import json
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rfselect.data.context import Context, library_failures
from rfselect.data.options import DEFAULT_OPTIONS, Limits
from rfselect.data.table.grid import check_size
from rfselect.errors import InputError

_BYTES_PER_ALLOWANCE = 50_000_000


def _load(context: Context) -> tuple[dict[str, Any], NDArray[Any]]:
    import anndata
    import h5py
    from scipy import sparse

    # This watchdog is a C thread, so it fires while a library holds the interpreter.
    seconds = context.limits.max_h5ad_seconds
    faulthandler.dump_traceback_later(seconds, exit=True)
    with h5py.File(sys.stdin.buffer) as store:
        unpacked = _check_store(store, context)
    faulthandler.dump_traceback_later(seconds * (1 + unpacked / _BYTES_PER_ALLOWANCE), exit=True)
    content = anndata.read_h5ad(sys.stdin.buffer)
    faulthandler.cancel_dump_traceback_later()
    matrix = content.X
    if sparse.issparse(matrix):
        matrix.check_format(full_check=True)
        matrix = matrix.toarray()
    if matrix.shape != content.shape or matrix.dtype.kind not in "biuf":
        raise InputError("The h5ad file's X is not numbers in the size of obs and var.", "size_mismatch")
    about = {
        "ids": list(map(str, content.obs_names)),
        "names": list(map(str, content.var_names)),
        "annotations": {str(name): _texts(column) for name, column in content.obs.items()},
        "unused": ["raw"] * (content.raw is not None) + [f"layers/{name}" for name in content.layers if name],
    }
    return about, matrix


def _texts(column: Any) -> list[str]:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if absent else str(value) for value, absent in pairs]


def _check_store(store: Any, context: Context) -> int:
    """Refuse what is too large, or points to other files, before any of it is loaded. Returns its bytes."""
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
    unpacked: int = sum(array.nbytes for array in arrays)
    context.limits.check("max_unpacked_bytes", unpacked, "unpacked bytes")
    return unpacked


def _main() -> None:
    try:
        with library_failures("h5ad"):
            about, matrix = _load(Context(DEFAULT_OPTIONS, Limits.model_validate_json(sys.argv[1])))
    except InputError as error:
        about, matrix = {"error": [error.detail, error.code]}, np.empty(0)
    print(json.dumps(about), flush=True)
    np.save(sys.stdout.buffer, matrix, allow_pickle=False)


if __name__ == "__main__":
    _main()
