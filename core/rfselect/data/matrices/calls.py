"""Genotypes, or any counts from 0 to 2, at two bits a cell."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.data.matrices.base import Cells
from rfselect.data.matrices.dense import turned
from rfselect.data.matrices.form import Fetch, Form
from rfselect.threads import column_chunks

NO_CALL = 255
# As in PLINK's .bed, a byte holds four calls, the first in its lowest bits: 00 is two copies of the allele,
# 01 no call, 10 one copy and 11 none.
_SHIFTS = np.arange(0, 8, 2, dtype=np.uint8)
_CALL_OF_BITS = np.array([2, NO_CALL, 1, 0], np.uint8)
_CALLS_OF_BYTE = _CALL_OF_BITS[(np.arange(256)[:, None] >> _SHIFTS) & 3]
_BITS_OF_CALL = np.zeros(256, np.uint8)
_BITS_OF_CALL[_CALL_OF_BITS] = range(4)
_BAND_BYTES = 64


class Calls(Form):
    missing = NO_CALL

    def __init__(self, packed: NDArray[np.uint8], samples: int) -> None:
        """`packed` has a row per variant."""
        self.packed, self.shape, self.nbytes = packed, (samples, len(packed)), packed.nbytes

    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        if rows is not None and self._are_few(rows):
            shifted = self.packed[np.ix_(columns, rows >> 2)] >> _SHIFTS[rows & 3]
            return np.ascontiguousarray(_CALL_OF_BITS[shifted & 3])
        calls = _CALLS_OF_BYTE.view(np.uint32).ravel().take(self.packed[columns]).view(np.uint8)
        return np.ascontiguousarray(calls[:, : self.shape[0]]) if rows is None else calls.take(rows, axis=1)

    def by_sample(self) -> Iterator[Floats]:
        value_of_byte = self._floats(np.ascontiguousarray(_CALLS_OF_BYTE.T))
        left, width = self.shape
        for start in range(0, self.packed.shape[1], _BAND_BYTES):
            band = turned(self.packed[:, start : start + _BAND_BYTES])
            for chunk in column_chunks(len(band), max(1, 4 * width)):
                values = np.empty((len(band[chunk]), 4, width))
                for own, bytes_ in zip(values, band[chunk], strict=True):
                    value_of_byte.take(bytes_, axis=1, out=own, mode="wrap")
                yield values.reshape(4 * len(values), width)[:left]
                left -= 4 * len(values)

    def keep(self, columns: Ints) -> Self:
        return type(self)(self.packed[columns], self.shape[0])

    def arrays(self) -> Arrays:
        return {"packed": self.packed}

    @classmethod
    def restored(cls, fetch: Fetch, columns: range, samples: int, missing: int | None) -> Self:
        return cls(fetch("packed", columns.start, columns.stop), samples)


def pack(calls: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """From a row of 0, 1, 2 or `NO_CALL` for each variant."""
    bits = np.zeros((len(calls), -(-calls.shape[1] // 4) * 4), np.uint8)
    bits[:, : calls.shape[1]] = _BITS_OF_CALL[calls]
    packed: NDArray[np.uint8] = bits[:, 0::4] | bits[:, 1::4] << 2 | bits[:, 2::4] << 4 | bits[:, 3::4] << 6
    return packed
