"""Only the cells that are not 0."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.data.matrices.base import Cells
from rfselect.data.matrices.form import Fetch, Form
from rfselect.threads import column_chunks


class Sparse(Form):
    def __init__(self, by_column: Any) -> None:
        """From a SciPy CSR array with a row per variable and no repeated entry, which is not copied."""
        self.by_column, self.shape = by_column, by_column.shape[::-1]
        self.nbytes = sum(array.nbytes for array in self.arrays().values())

    @classmethod
    def of(cls, values: Any) -> Self:
        """From any SciPy sparse array with a row per sample, which stays as it is."""
        from scipy import sparse

        by_column = sparse.csr_array(values.T)
        if not by_column.has_canonical_format:
            # Small integers could overflow as repeated entries are added up.
            by_column = by_column.astype(np.float64) if by_column.dtype != np.float64 else by_column.copy()
            by_column.sum_duplicates()
        return cls(by_column.astype(np.uint8) if by_column.dtype.kind == "b" else by_column)

    def with_data(self, data: Cells) -> Self:
        """Other values in the same cells."""
        own = self.by_column
        return type(self)(type(own)((data, own.indices, own.indptr), shape=own.shape))

    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        own = self.by_column[columns]
        if rows is not None and self._are_few(rows):
            own, rows = own[:, rows], None
        cells: Cells = own.toarray()
        return cells if rows is None else cells.take(rows, axis=1)

    def by_sample(self) -> Iterator[Floats]:
        by_row = self.by_column.T.tocsr()
        for chunk in column_chunks(self.shape[0], max(1, self.shape[1])):
            yield by_row[chunk].astype(np.float64).toarray()

    def keep(self, columns: Ints) -> Self:
        return type(self)(self.by_column[columns])

    def arrays(self) -> Arrays:
        return {name: getattr(self.by_column, name) for name in ("indptr", "indices", "data")}

    @classmethod
    def restored(cls, fetch: Fetch, columns: range, samples: int, missing: int | None) -> Self:
        from scipy import sparse

        starts = fetch("indptr", columns.start, columns.stop + 1)
        data, rows = (fetch(name, int(starts[0]), int(starts[-1])) for name in ("data", "indices"))
        return cls(sparse.csr_array((data, rows, starts - starts[0]), shape=(len(columns), samples)))
