"""The formats that are kept in HDF5: AnnData's h5ad, BIOM 2 and 10x Genomics' h5."""

from typing import IO

from rfselect.data.cells.categories import metadata_column
from rfselect.data.context import Context, note_layer, require_extra
from rfselect.data.formats.hdf5_loader import load_hdf5
from rfselect.data.isolation import load_isolated
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.table.matrix import NamedMatrix

MAGIC = b"\x89HDF\r\n\x1a\n"


def read_hdf5(file: IO[bytes], context: Context) -> NamedMatrix:
    require_extra("h5ad", "h5py")
    about, arrays = load_isolated(load_hdf5, file, "HDF5", context)
    notes, ids, names = context.notes, about["ids"], about["names"]
    notes.format, notes.ordered = about["format"], about["ordered"]
    if notes.format != "h5ad":
        notes.orientation = "samples_in_columns"
    if about["layer"]:
        note_layer(about["layer"], about["layers"], context)
    if len(arrays) == 1:
        values: Dense | Sparse = Dense(arrays[0])
    else:
        from scipy import sparse

        values = Sparse.of(sparse.csc_array(tuple(arrays), shape=(len(ids), len(names))))
    metadata = {
        name: metadata_column(name, cells, context, order) for name, cells, order in about["annotations"]
    }
    return NamedMatrix(values, names, ids, metadata)
