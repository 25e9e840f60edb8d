"""A large matrix that stays in its store, while a job is checked against it."""

from collections.abc import Callable

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.matrices.base import Cells, Matrix, Ranges
from rfselect.data.matrices.form import Form
from rfselect.errors import Notice

PROVISIONAL = Notice(
    code="provisional_check",
    detail="The dataset is large, so this was checked against summaries of its columns. The spec's defaults "
    "are filled in, and the warnings and the estimate settled, when the job starts.",
)


class Unloaded(Matrix):
    """It fetches the columns that are read, and knows the summary of each without."""

    is_loaded = False

    def __init__(
        self,
        fetch: Callable[[range], Form],
        samples: int,
        nbytes: int,
        missing: int | None,
        summaries: Floats,
    ) -> None:
        """`nbytes` are those that it would take once loaded."""
        self._fetch, self._summaries = fetch, summaries
        self.shape, self.nbytes, self.missing = (samples, summaries.shape[1]), nbytes, missing

    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        distinct, places = np.unique(columns, return_inverse=True)
        runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
        spans = [range(run[0], run[-1] + 1) if len(run) else range(0) for run in runs]
        return np.concatenate([self._fetch(span).take(np.arange(len(span)), rows) for span in spans])[places]

    def ranges(self, rows: Ints | None = None) -> Ranges:
        """Those of all samples, which enclose those of `rows`. Infinite ones refuse a job, so are exact."""
        least, greatest, incomplete, _ = self._summaries.copy()
        found = Ranges(least, greatest, incomplete > 0)
        if rows is not None and len(rows) < self.shape[0]:
            infinite = np.flatnonzero(np.isinf(found.least) | np.isinf(found.greatest))
            for own in (infinite[chunk] for chunk in self._chunks(len(infinite))):
                for part, exact in zip(found, self._ranges(self.take(own, rows)), strict=True):
                    part[own] = exact
        return found

    def count_present(self, rows: Ints | None = None) -> Ints:
        """The most that `rows` can hold."""
        counts: Ints = self._summaries[-1].astype(np.int64)
        return counts if rows is None else np.minimum(counts, len(rows))


def summaries_of(matrix: Matrix) -> Floats:
    """What to store with a matrix, for `Unloaded`."""
    return np.array([*matrix.ranges(), matrix.count_present()])
