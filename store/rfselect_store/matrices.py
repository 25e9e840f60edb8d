"""The content of datasets: compressed chunks in the database, and a bounded cache in each process."""

import json
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pydantic_core import from_json, to_json
from sqlalchemy import select

from rfselect.arrays import Floats
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import ColumnSummary, describe_columns
from rfselect.data.record import ReadingRecord
from rfselect_store import datasets
from rfselect_store.compression import compress, decompress
from rfselect_store.database import Database
from rfselect_store.models import Chunk, DatasetRecord

_CELLS_PER_CHUNK = 1 << 20
_BYTES_PER_NAME = 200
_COLUMNS, _HEADER, _FIRST_BLOCK = range(3)
"""The positions of a dataset's chunks."""

_cache: OrderedDict[str, Dataset] = OrderedDict()


def _blocks(*matrices: Floats) -> Iterator[Floats]:
    for matrix in matrices:
        rows = max(1, _CELLS_PER_CHUNK // max(1, matrix.shape[1]))
        for start in range(0, len(matrix), rows):
            yield matrix[start : start + rows]


def _contents(dataset: Dataset) -> Iterator[bytes]:
    yield to_json(describe_columns(dataset))
    by_column = dataset.values.flags.f_contiguous
    header = {
        "shape": dataset.values.shape,
        "by_column": by_column,
        "names": dataset.names,
        "levels": dict(dataset.levels),
        "sample_ids": dataset.sample_ids,
        "annotations": {name: [column.levels, column.twins] for name, column in dataset.annotations.items()},
        "twins": dict(dataset.twins),
    }
    yield json.dumps(header, default=list).encode()
    annotations = np.array([column.values for column in dataset.annotations.values()])
    values = dataset.values.T if by_column else dataset.values
    for block in _blocks(annotations.reshape(-1, dataset.n_samples), values):
        yield block.astype("<f8", copy=False).tobytes()


def save(database: Database, dataset_id: str, dataset: Dataset) -> int:
    """Write the chunks and return their size. Each has its own transaction, so no lock is held for long."""
    stored_bytes = 0
    for position, content in enumerate(map(compress, _contents(dataset))):
        with database.writing() as session:
            if datasets.being_read(session, dataset_id) is None:
                raise datasets.not_found(dataset_id)
            session.add(Chunk(dataset_id=dataset_id, position=position, content=content))
        stored_bytes += len(content)
    return stored_bytes


def _chunk(database: Database, dataset_id: str, position: int) -> bytes:
    with database.reading() as session:
        content = session.scalar(select(Chunk.content).filter_by(dataset_id=dataset_id, position=position))
    if content is None:
        raise datasets.not_found(dataset_id)
    return decompress(content)


def columns(database: Database, dataset_id: str) -> Iterator[ColumnSummary]:
    """Without loading the matrix."""
    return map(ColumnSummary._make, from_json(_chunk(database, dataset_id, _COLUMNS)))


def _fetch(database: Database, dataset_id: str) -> Dataset:
    header = json.loads(_chunk(database, dataset_id, _HEADER))
    values = np.empty(header["shape"], order="F" if header["by_column"] else "C")
    annotations = np.empty((len(header["annotations"]), len(values)))
    blocks = _blocks(annotations, values.T if header["by_column"] else values)
    for position, block in enumerate(blocks, _FIRST_BLOCK):
        block[:] = np.frombuffer(_chunk(database, dataset_id, position), "<f8").reshape(block.shape)
    annotated = {
        name: Column(row, *labels)
        for row, (name, labels) in zip(annotations, header["annotations"].items(), strict=True)
    }
    return Dataset(
        header["names"], values, header["levels"], annotated, header["sample_ids"], header["twins"]
    )


def _memory_bytes(dataset: Dataset) -> int:
    annotation_bytes = 8 * dataset.n_samples * len(dataset.annotations)
    return dataset.values.nbytes + annotation_bytes + _BYTES_PER_NAME * dataset.n_variables


def remember(dataset: Dataset, cache_bytes: int) -> None:
    if _memory_bytes(dataset) > cache_bytes:
        return
    dataset = dataset.held()
    _cache[dataset.sha256] = dataset
    _cache.move_to_end(dataset.sha256)
    while sum(map(_memory_bytes, _cache.values())) > cache_bytes:
        _cache.popitem(last=False)


def load(database: Database, dataset_id: str, cache_bytes: int) -> Dataset:
    query = select(DatasetRecord.sha256, DatasetRecord.description).filter_by(id=dataset_id)
    with database.reading() as session:
        sha256, description = session.execute(query).first() or (None, None)
    if sha256 is None:
        raise datasets.not_found(dataset_id)
    dataset = _cache.get(sha256) or _fetch(database, dataset_id).held()
    reading = ReadingRecord.model_validate(description) if description else None
    if dataset.reading != reading:  # Uploads with the same content share an entry in the cache.
        dataset = replace(dataset, reading=reading)
    if dataset.sha256 != sha256:
        raise RuntimeError(f"The stored content of {dataset_id} does not match its hash.")
    remember(dataset, cache_bytes)
    return dataset
