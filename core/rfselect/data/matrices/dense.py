"""An array of any numeric type, in either memory order."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from rfselect.arrays import Arrays, Flags, Floats, Ints
from rfselect.data.matrices.base import Cells, Ranges, ranges_of
from rfselect.data.matrices.form import Fetch, Form
from rfselect.threads import column_chunks

_BAND_BYTES = 256
"""So many of each column are turned at once, so that what comes from memory is all used."""
_LEAST_BYTES_IN_A_BAND = 1 << 18


class Dense(Form):
    def __init__(self, values: Cells, missing: int | None = None) -> None:
        """`values` has a row per sample, and is not copied."""
        self.values = values.view(np.uint8) if values.dtype.kind == "b" else values
        self.shape, self.nbytes, self.missing = values.shape, values.nbytes, missing

    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        values = self.values
        if len(columns) and (np.diff(columns) == 1).all():
            values = values[:, columns[0] : columns[-1] + 1]
            if rows is None:
                return np.array(values.T, order="C")
            return values.T.take(rows, axis=1) if self._by_column else np.ascontiguousarray(values[rows].T)
        if rows is None:
            return np.ascontiguousarray(values.T[columns])
        if self._are_few(rows):
            return np.ascontiguousarray(values.T[np.ix_(columns, rows)])
        return values.T[columns].take(rows, axis=1)

    def ranges(self, rows: Ints | None = None) -> Ranges:
        if self.missing is not None:
            return super().ranges(rows)
        if rows is None or len(rows) == self.shape[0]:
            return ranges_of(self.values)
        return ranges_of(self.values, np.isin(np.arange(self.shape[0]), rows)[:, None])

    def count_missing(self) -> tuple[Ints, Flags]:
        if self._by_column:
            return super().count_missing()
        missing = self._is_missing(self.values)
        return missing.sum(axis=0), np.logical_or.reduce(missing, axis=1)

    def by_sample(self) -> Iterator[Floats]:
        height = max(_BAND_BYTES, _LEAST_BYTES_IN_A_BAND // max(1, self.shape[1])) // self.values.itemsize
        for start in range(0, self.shape[0], height):
            band = self.values[start : start + height]
            band = turned(band.T) if self._by_column and band.itemsize < 8 else band
            for chunk in column_chunks(len(band), max(1, self.shape[1])):
                yield self._floats(band[chunk])

    def as_floats(self) -> Floats:
        """The array itself, if it is float64."""
        return self._floats(self.values)

    def keep(self, columns: Ints) -> Self:
        return type(self)(self.take(columns).T, self.missing)

    def arrays(self) -> Arrays:
        return {"values": self.values.T}

    @classmethod
    def restored(cls, fetch: Fetch, columns: range, samples: int, missing: int | None) -> Self:
        return cls(fetch("values", columns.start, columns.stop).T, missing)

    @property
    def _by_column(self) -> bool:
        return self.values.flags.f_contiguous


def turned(tall: Cells) -> Cells:
    """The transpose, made in pieces that stay in the cache."""
    wide = np.empty(tall.shape[::-1], tall.dtype)
    for start in range(0, len(tall), 512):
        wide[:, start : start + 512] = np.ascontiguousarray(tall[start : start + 512]).T
    return wide
