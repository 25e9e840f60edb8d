"""The content of datasets: chunks in the database, and a bounded cache in each process.

A dataset's chunks are the list of its columns, a JSON header, and then its arrays, which the header lists.
"""

import json
from collections import OrderedDict
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic_core import from_json, to_json
from sqlalchemy import select

from rfselect.arrays import Floats
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import ColumnSummary, describe_columns
from rfselect.data.matrices.base import Cells, Matrix
from rfselect.data.matrices.calls import Calls
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.form import Form
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.matrices.unloaded import Unloaded, summaries_of
from rfselect.data.record import ReadingRecord
from rfselect_store import chunks, datasets
from rfselect_store.chunks import StoredArray
from rfselect_store.database import Database, connect
from rfselect_store.loading import loading
from rfselect_store.models import DatasetRecord, Json
from rfselect_store.settings import Settings

_BYTES_PER_NAME = 200
_COLUMNS, _HEADER, _FIRST_BLOCK = range(3)
"""The positions of a dataset's chunks."""
_FORMS: dict[str, type[Form]] = {"dense": Dense, "calls": Calls, "sparse": Sparse}
_CELLS_PER_CHUNK_IN_0_1 = 1 << 20

_cache: OrderedDict[str, Dataset] = OrderedDict()


def save(database: Database, dataset_id: str, dataset: Dataset) -> int:
    """Write the chunks and return their size."""
    matrix, write = dataset.matrix, partial(chunks.write, database, dataset_id)
    assert isinstance(matrix, Form)
    annotations = np.array([column.values for column in dataset.annotations.values()], np.float64)
    arrays = {"annotations": annotations, "summaries": summaries_of(matrix), **matrix.arrays()}
    stored_bytes, position, stored = write(_COLUMNS, to_json(describe_columns(dataset))), _FIRST_BLOCK, {}
    for name, array in arrays.items():
        stored[name] = StoredArray.beginning(array, position)
        stored_bytes += sum(write(*chunk) for chunk in stored[name].cut(array))
        position += len(stored[name].checksums)
    header = {
        "sha256": dataset.sha256,
        "form": next(name for name, form in _FORMS.items() if isinstance(matrix, form)),
        "shape": matrix.shape,
        "missing": matrix.missing,
        "bytes": matrix.nbytes,
        "arrays": stored,
        "names": dataset.names,
        "levels": dict(dataset.levels),
        "sample_ids": dataset.sample_ids,
        "annotations": {name: [column.levels, column.twins] for name, column in dataset.annotations.items()},
        "twins": dict(dataset.twins),
    }
    return stored_bytes + write(_HEADER, json.dumps(header, default=list).encode())


def columns(database: Database, dataset_id: str) -> list[ColumnSummary]:
    """Without loading the matrix."""
    content = chunks.read(database, dataset_id, _COLUMNS)
    with loading():
        return list(map(ColumnSummary._make, from_json(content)))


def whole(settings: Settings, dataset_id: str) -> Dataset:
    return load(connect(settings), dataset_id, settings.dataset_cache_bytes)


def whole_if_small(settings: Settings, dataset_id: str) -> Dataset:
    return load(connect(settings), dataset_id, settings.dataset_cache_bytes, settings.max_checked_cells)


def load(database: Database, dataset_id: str, cache_bytes: int, most_cells: float = np.inf) -> Dataset:
    """A matrix of more than `most_cells` is left `Unloaded`, unless version 0.1 stored it."""
    query = select(DatasetRecord.sha256, DatasetRecord.description).filter_by(id=dataset_id)
    with database.reading() as session:
        sha256, description = session.execute(query).first() or (None, None)
    if sha256 is None:
        raise datasets.not_found(dataset_id)
    dataset = _cache.get(sha256)
    if dataset is None or dataset.n_samples * dataset.n_variables > most_cells:
        header = json.loads(chunks.read(database, dataset_id, _HEADER))
        if dataset is None or "form" in header:
            dataset = _fetch(database, dataset_id, header, most_cells)
    if dataset.sha256 != sha256:
        raise chunks.damaged(dataset_id)
    reading = ReadingRecord.model_validate(description) if description else None
    if dataset.reading != reading:  # Uploads with the same content share an entry in the cache.
        dataset = replace(dataset, reading=reading).held(sha256)
    if dataset.matrix.is_loaded:
        remember(dataset, cache_bytes)
    return dataset


def remember(dataset: Dataset, cache_bytes: int) -> None:
    if _memory_bytes(dataset) > cache_bytes:
        return
    dataset = dataset.held()
    _cache[dataset.sha256] = dataset
    _cache.move_to_end(dataset.sha256)
    while sum(map(_memory_bytes, _cache.values())) > cache_bytes:
        _cache.popitem(last=False)


def _memory_bytes(dataset: Dataset) -> int:
    annotation_bytes = 8 * dataset.n_samples * len(dataset.annotations)
    return dataset.matrix.nbytes + annotation_bytes + _BYTES_PER_NAME * dataset.n_variables


def _fetch(database: Database, dataset_id: str, header: Json, most_cells: float) -> Dataset:
    if "form" in header:
        annotations, matrix = _arrays(database, dataset_id, header, most_cells)
    else:
        annotations, matrix = _arrays_of_0_1(database, dataset_id, header)
    annotated = {
        name: Column(row, *labels)
        for row, (name, labels) in zip(annotations, header["annotations"].items(), strict=True)
    }
    dataset = Dataset(
        header["names"], matrix, header["levels"], annotated, header["sample_ids"], header["twins"]
    )
    # The chunks' checksums vouch for the header's hash, which could take a minute to make again.
    return dataset.held(header.get("sha256"))


def _arrays(database: Database, dataset_id: str, header: Json, most_cells: float) -> tuple[Floats, Matrix]:
    stored = {name: StoredArray(*fields) for name, fields in header["arrays"].items()}
    samples, variables = header["shape"]

    def fetch(name: str, start: int, stop: int) -> Cells:
        return stored[name].fetch(database, dataset_id, start, stop)

    def restored(columns: range) -> Form:
        return _FORMS[header["form"]].restored(fetch, columns, samples, header["missing"])

    annotations = fetch("annotations", 0, len(header["annotations"]))
    if samples * variables <= most_cells:
        return annotations, restored(range(variables))
    summaries = fetch("summaries", 0, stored["summaries"].shape[0])
    return annotations, Unloaded(restored, samples, header["bytes"], header["missing"], summaries)


def _arrays_of_0_1(database: Database, dataset_id: str, header: Json) -> tuple[Floats, Matrix]:
    """Version 0.1 stored float64 alone, in the memory order that it came in."""
    values: Floats = np.empty(header["shape"], order="F" if header["by_column"] else "C")
    annotations: Floats = np.empty((len(header["annotations"]), len(values)))
    position = _FIRST_BLOCK
    for array in (annotations, values.T if header["by_column"] else values):
        rows = max(1, _CELLS_PER_CHUNK_IN_0_1 // max(1, array.shape[1]))
        for start in range(0, len(array), rows):
            block, content = array[start : start + rows], chunks.read(database, dataset_id, position)
            block[:], position = np.frombuffer(content, "<f8").reshape(block.shape), position + 1
    return annotations, Dense(values)
