"""What every form of a matrix can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Flags, Floats, Ints
from rfselect.threads import column_chunks

Cells = NDArray[Any]
"""Values in the type that a matrix keeps them in."""

_FEW_ROWS = 8
"""Under one row in this many, picking cells is quicker than taking whole columns first."""


class Ranges(NamedTuple):
    """Of each column. The least and greatest known value are NaN where none is known."""

    least: Floats
    greatest: Floats
    incomplete: Flags


class Matrix(ABC):
    """Samples by variables. Whatever is read from it is fresh, and has a row per column."""

    shape: tuple[int, int]
    nbytes: int
    """The memory that it takes."""
    missing: int | None = None
    """In an unsigned type, its greatest value if that stands for a missing one. Floats use NaN."""
    is_loaded = True
    """If not, a pass over all of it is slow, and planning leaves those to the worker."""

    @abstractmethod
    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        """As they are kept. `rows` may come in any order and repeat, and are all by default."""

    def read(self, columns: Ints, rows: Ints | None = None) -> Floats:
        """With NaN where missing."""
        return self._floats(self.take(columns, rows))

    def ranges(self, rows: Ints | None = None) -> Ranges:
        """`rows` are distinct."""
        rows = None if rows is None or len(rows) == self.shape[0] else rows
        columns, found = np.arange(self.shape[1]), np.empty((3, self.shape[1]))
        for chunk in self._chunks(len(columns)):
            found[:, chunk] = self._ranges(self.take(columns[chunk], rows))
        return Ranges(found[0], found[1], found[2] > 0)

    def count_missing(self) -> tuple[Ints, Flags]:
        """How many values each column lacks, and whether each sample lacks any."""
        counts, incomplete = np.zeros(self.shape[1], np.int64), np.zeros(self.shape[0], bool)
        columns = np.arange(self.shape[1])
        for chunk in self._chunks(len(columns)):
            missing = self._is_missing(self.take(columns[chunk]))
            if missing.any():
                counts[chunk] = missing.sum(axis=1, dtype=np.uint32)
                incomplete |= missing.any(axis=0)
        return counts, incomplete

    def count_present(self, rows: Ints | None = None) -> Ints:
        """How many of each column's values are neither 0 nor missing."""
        columns, counts = np.arange(self.shape[1]), np.empty(self.shape[1], np.int64)
        for chunk in self._chunks(len(columns)):
            cells = self.take(columns[chunk], rows)
            counts[chunk] = ((cells != 0) & ~self._is_missing(cells)).sum(axis=1, dtype=np.uint32)
        return counts

    def by_sample(self) -> Iterator[Floats]:
        """Every sample in turn, a few at a time, with a row per sample. These may be views."""
        columns, rows = np.arange(self.shape[1]), np.arange(self.shape[0])
        for chunk in column_chunks(len(rows), max(1, len(columns))):
            yield self.read(columns, rows[chunk]).T

    def as_floats(self) -> Floats:
        """The whole matrix, with a row per sample."""
        columns, values = np.arange(self.shape[1]), np.empty(self.shape, order="F")
        for chunk in self._chunks(len(columns)):
            values.T[chunk] = self.read(columns[chunk])
        return values

    def _chunks(self, columns: int) -> list[slice]:
        """Cells that are kept small fit the cache in greater numbers."""
        return column_chunks(columns, self.shape[0] // 4 + 1)

    def _are_few(self, rows: Ints) -> bool:
        return len(rows) * _FEW_ROWS < self.shape[0]

    def _is_missing(self, cells: Cells) -> Flags:
        missing: Flags = np.isnan(cells) if self.missing is None else cells == self.missing
        return missing

    def _floats(self, cells: Cells) -> Floats:
        values = cells.astype(np.float64, copy=False)
        if self.missing is not None and cells.max(initial=0) == self.missing:
            np.putmask(values, cells == self.missing, np.nan)
        return values

    def _ranges(self, cells: Cells) -> Ranges:
        if self.missing is None:
            return ranges_of(cells.T)
        # Adding 1 wraps the missing code round to 0.
        least, above = self._floats(cells.min(axis=1)), (cells + 1).max(axis=1)
        return Ranges(least, self._floats(above - 1), cells.max(axis=1) == self.missing)


def ranges_of(values: Cells, used: Flags | bool = True) -> Ranges:
    """Of an array with a row per sample. `used` is a column that marks the samples that count."""
    if values.dtype.kind != "f":
        bounds = np.iinfo(values.dtype)
        least = values.min(axis=0, where=used, initial=bounds.max).astype(np.float64)
        greatest = values.max(axis=0, where=used, initial=bounds.min).astype(np.float64)
        return Ranges(least, greatest, np.zeros(len(least), bool))
    least = values.min(axis=0, where=used, initial=np.inf)
    if (incomplete := np.isnan(least)).any():
        least = np.fmin.reduce(values, axis=0, where=used, initial=np.nan)
    greatest = np.fmax.reduce(values, axis=0, where=used, initial=np.nan)
    return Ranges(least.astype(np.float64), greatest.astype(np.float64), incomplete)
