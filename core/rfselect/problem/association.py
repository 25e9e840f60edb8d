"""Whether a column that describes the samples follows the outcome."""

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.problem.outcome import Outcome, rank_shares


def association(values: Floats, is_category: bool, outcome: Outcome, units: Ints) -> float:
    """The p-value of a chi-squared or rank test, in which the samples of one unit count once together."""
    from scipy.special import chdtrc

    known = np.flatnonzero(~np.isnan(values))
    levels = np.unique(values[known], return_inverse=True)[1]
    if len(known) < 3 or levels.max() == 0:
        return 1.0
    weights = 1 / np.bincount(units[known])[units[known]]
    count, roots = weights.sum(), np.sqrt(weights)

    def orthonormal(rows: Floats) -> Floats:
        centred = (rows - (rows @ weights / count)[:, None]) * roots
        sizes, basis = np.linalg.svd(centred, full_matrices=False)[1:]
        own: Floats = basis[sizes > 1e-9]
        return own

    sides = orthonormal(outcome.of(known).sides)
    if is_category:
        sums = np.array([np.bincount(levels, side * roots) for side in sides]).reshape(-1, levels.max() + 1)
        explained, freedom = (sums**2 / np.bincount(levels, weights)).sum(), levels.max()
    else:
        explained, freedom = ((sides @ orthonormal(rank_shares(values[known])[None]).T) ** 2).sum(), 1
    return float(chdtrc(freedom * len(sides), explained * (count - 1))) if len(sides) else 1.0
