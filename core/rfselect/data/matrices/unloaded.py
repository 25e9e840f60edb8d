"""A large matrix that stays in its store, while a job is checked against it."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.matrices.base import Cells, Matrix, Ranges
from rfselect.data.matrices.form import Form


class Unloaded(Matrix):
    """It fetches the columns that are read, and knows the range of each without."""

    is_loaded = False

    def __init__(
        self, fetch: Callable[[range], Form], samples: int, nbytes: int, missing: int | None, ranges: Ranges
    ) -> None:
        """`nbytes` are those that it would take once loaded."""
        self._fetch, self._of_all_samples = fetch, ranges
        self.shape, self.nbytes, self.missing = (samples, len(ranges.least)), nbytes, missing

    def take(self, columns: Ints, rows: Ints | None = None) -> Cells:
        distinct, places = np.unique(columns, return_inverse=True)
        runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
        spans = [range(run[0], run[-1] + 1) if len(run) else range(0) for run in runs]
        return np.concatenate([self._fetch(span).take(np.arange(len(span)), rows) for span in spans])[places]

    def ranges(self, rows: Ints | None = None) -> Ranges:
        """Those of all samples, which enclose those of `rows`. Infinite ones refuse a job, so are exact."""
        found = deepcopy(self._of_all_samples)
        if rows is not None and len(rows) < self.shape[0]:
            infinite = np.flatnonzero(np.isinf(found.least) | np.isinf(found.greatest))
            for own in (infinite[chunk] for chunk in self._chunks(len(infinite))):
                for part, exact in zip(found, self._ranges(self.take(own, rows)), strict=True):
                    part[own] = exact
        return found
