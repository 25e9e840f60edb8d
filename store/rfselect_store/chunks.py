"""A dataset's content as numbered, compressed chunks in the database, and arrays cut into such chunks."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from rfselect_store import datasets
from rfselect_store.compression import compress, decompress
from rfselect_store.database import Database
from rfselect_store.models import Chunk

_BYTES_PER_CHUNK = 4 << 20


def write(database: Database, dataset_id: str, position: int, content: bytes) -> int:
    """Returns the stored size. Each chunk has its own transaction, so no lock is held for long."""
    content = compress(content)
    with database.writing() as session:
        if datasets.being_read(session, dataset_id) is None:
            raise datasets.not_found(dataset_id)
        session.add(Chunk(dataset_id=dataset_id, position=position, content=content))
    return len(content)


def read(database: Database, dataset_id: str, position: int) -> bytes:
    with database.reading() as session:
        content = session.scalar(select(Chunk.content).filter_by(dataset_id=dataset_id, position=position))
    if content is None:
        raise datasets.not_found(dataset_id)
    return decompress(content)


def damaged(dataset_id: str) -> RuntimeError:
    return RuntimeError(f"The stored content of {dataset_id} does not match its hash.")


class StoredArray(NamedTuple):
    """An array cut along its first axis, in the chunks from `position` on."""

    dtype: str
    shape: tuple[int, ...]
    rows_per_chunk: int
    position: int
    checksums: list[int]
    """The CRC-32 of each chunk."""

    @classmethod
    def beginning(cls, array: NDArray[Any], position: int) -> "StoredArray":
        rows = max(1, _BYTES_PER_CHUNK // max(1, array.itemsize * prod(array.shape[1:])))
        return cls(array.dtype.str, array.shape, rows, position, [])

    def cut(self, array: NDArray[Any]) -> Iterator[tuple[int, bytes]]:
        """Each chunk's position and content. Their checksums are noted as they go by."""
        for position, start in enumerate(range(0, len(array), self.rows_per_chunk), self.position):
            content = array[start : start + self.rows_per_chunk].tobytes()
            self.checksums.append(zlib.crc32(content))
            yield position, content

    def fetch(self, database: Database, dataset_id: str, start: int, stop: int) -> NDArray[Any]:
        """That slice of the first axis, from the chunks that hold it."""
        array, size = np.empty((stop - start, *self.shape[1:]), self.dtype), self.rows_per_chunk
        for number in range(start // size, -(-stop // size)):
            content = _checked(database, dataset_id, self.position + number, self.checksums[number])
            first, last = max(start, number * size), min(stop, (number + 1) * size)
            rows = np.frombuffer(content, self.dtype).reshape(-1, *self.shape[1:])
            array[first - start : last - start] = rows[first - number * size : last - number * size]
        return array


@lru_cache(maxsize=4)  # Neighbouring columns are often asked for one by one.
def _checked(database: Database, dataset_id: str, position: int, checksum: int) -> bytes:
    content = read(database, dataset_id, position)
    if zlib.crc32(content) != checksum:
        raise damaged(dataset_id)
    return content
