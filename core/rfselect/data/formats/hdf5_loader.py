"""What the child process does with an HDF5 file, on which libhdf5 can hang or crash if it is damaged."""

from collections.abc import Sequence
from typing import IO, Any, NamedTuple

from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context, choose_layer, require_extra
from rfselect.data.isolation import Loaded, allow_time
from rfselect.data.labels import as_label
from rfselect.data.table.grid import check_size
from rfselect.errors import InputError


class _Content(NamedTuple):
    format: str
    ids: list[str]
    names: list[str]
    annotations: Sequence[tuple[str, list[str], list[str] | None]] = ()
    """Each with its name, its cells and, for categories, their levels."""
    layer: str | None = None
    layers: Sequence[str] = ()
    ordered: Sequence[str] = ()


def load_hdf5(file: IO[bytes], context: Context) -> Loaded:
    import h5py
    from scipy import sparse

    allow_time(0, context)
    with h5py.File(file) as store:
        allow_time(_checked_bytes(store, context), context)
        if "obs" in store and "var" in store:
            content, matrix = _anndata(store, file, context)
        elif "observation/ids" in store:
            content, matrix = _biom(store, context)
        elif genomes := [
            name for name, item in store.items() if isinstance(item, h5py.Group) and "barcodes" in item
        ]:
            content, matrix = _tenx(store, genomes, context)
        else:
            raise InputError(
                "The file is HDF5, but not h5ad, BIOM or a 10x matrix. Convert loom, h5Seurat or MuData "
                "to h5ad, and GCTx to GCT, or export the table as CSV.",
                "unsupported_format",
            )
    if matrix.shape != (len(content.ids), len(content.names)) or matrix.dtype.kind not in "biuf":
        raise InputError("The matrix is not numbers in the size of its ids and names.", "size_mismatch")
    if not sparse.issparse(matrix):
        return content._asdict(), [matrix.astype(_usual_type(matrix.dtype), copy=False)]
    matrix.check_format(full_check=True)
    matrix = matrix.tocsc()
    return content._asdict(), [matrix.data, matrix.indices, matrix.indptr]


def _usual_type(dtype: Any) -> Any:
    """In this machine's byte order, and a float of 4 or 8 bytes."""
    return f"f{min(8, max(4, dtype.itemsize))}" if dtype.kind == "f" else dtype.newbyteorder("=")


def _bytes_of(stored: Any) -> int:
    """Of a dense matrix, or of the group of arrays that a sparse one is."""
    return sum(array.nbytes for array in (stored.values() if hasattr(stored, "values") else [stored]))


def _checked_bytes(store: Any, context: Context) -> int:
    """Refuse what is too large, or points to other files, before any of it is loaded."""
    import h5py

    links: list[tuple[str, Any]] = []
    store.visititems_links(lambda name, link: links.append((name, link)))
    elsewhere = InputError("The HDF5 file refers to other files. Write it as one file.", "unsupported_format")
    if not all(isinstance(link, h5py.HardLink) for _, link in links):
        raise elsewhere
    arrays = [item for name, _ in links if isinstance(item := store[name], h5py.Dataset)]
    if any(array.is_virtual or array.external for array in arrays):
        raise elsewhere
    unpacked: int = sum(array.nbytes for array in arrays)
    context.limits.check("max_unpacked_bytes", unpacked, "unpacked bytes")
    return unpacked


def _anndata(store: Any, file: IO[bytes], context: Context) -> tuple[_Content, Any]:
    require_extra("h5ad", "anndata")
    import anndata

    paths = {"X": "X", "raw": "raw.X" if "raw.X" in store else "raw/X"}
    paths |= {name: f"layers/{name}" for name in store.get("layers", ()) if name not in paths}
    layers = [name for name, path in paths.items() if path in store]
    layer = choose_layer(layers, context, usual="X")
    stored = store[paths[layer]]
    samples, variables = getattr(stored, "shape", None) or stored.attrs.get(
        "shape", stored.attrs.get("h5sparse_shape")
    )
    check_size(int(samples), int(variables), context, _bytes_of(stored))
    content = anndata.read_h5ad(file)
    holder = content.raw if layer == "raw" else content
    annotations = [(str(name), *_cells_and_levels(column)) for name, column in content.obs.items()]
    ordered = [str(name) for name, dtype in content.obs.dtypes.items() if getattr(dtype, "ordered", False)]
    ids, names = list(map(str, content.obs_names)), list(map(str, holder.var_names))
    return _Content("h5ad", ids, names, annotations, layer, layers, ordered), holder.X if layer in (
        "X",
        "raw",
    ) else content.layers[layer]


def _cells_and_levels(column: Any) -> tuple[list[str], list[str] | None]:
    pairs = zip(column.astype(object).tolist(), column.isna().tolist(), strict=True)
    cells = ["" if absent else as_label(value) for value, absent in pairs]
    return cells, list(map(as_label, column.cat.categories)) if column.dtype == "category" else None


def _biom(store: Any, context: Context) -> tuple[_Content, Any]:
    ids, names = _texts(store["sample/ids"]), _texts(store["observation/ids"])
    fields = store.get("sample/metadata", {}).items()
    annotations = [
        (name.replace("@@SLASH@@", "/"), _texts(cells), None)
        for name, cells in fields
        if cells.shape == (len(ids),)
    ]
    return _Content("biom", ids, names, annotations), _by_sample(store["sample/matrix"], ids, names, context)


def _tenx(store: Any, genomes: list[str], context: Context) -> tuple[_Content, Any]:
    genome = choose_layer(genomes, context)
    group = store[genome]
    symbols, own = ("features/name", "features/id") if "features" in group else ("gene_names", "genes")
    ids, names = _texts(group["barcodes"]), told_apart(_texts(group[symbols]), _texts(group[own]))
    return _Content("10x", ids, names, (), genome, genomes), _by_sample(group, ids, names, context)


def _by_sample(group: Any, ids: list[str], names: list[str], context: Context) -> Any:
    from scipy import sparse

    check_size(len(ids), len(names), context, group["data"].nbytes + group["indices"].nbytes)
    parts = tuple(group[part][:] for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=(len(ids), len(names)))


def _texts(array: Any) -> list[str]:
    return [cell.decode() if isinstance(cell, bytes) else as_label(cell) for cell in array[:].tolist()]
