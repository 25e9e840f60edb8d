"""Two tests of whether a pair matters beyond the sum of its members' effects. A pair must pass both."""

import numpy as np
from scipy import special

from rfselect.arrays import Flags, Floats
from rfselect.forest.runtime.records import Array
from rfselect.looks.units import Units

_SIGNS = np.array([1, -1, -1, 1, -1, 1, 1, -1])
"""How the cells of a 2 x 2 x 2 table can move while all its two-way margins stay."""
_KNOTS = np.array([-0.6, -0.2, 0.2, 0.6])
_RIDGE, _FITTING_ROUNDS = 1e-3, 8


def exact_p_value(halves: Array, cases: Flags, units: Units) -> float:
    """Bartlett's and Zelen's exact test that the pair's odds ratio is the same in cases and controls.

    Given a block's two-way margins, a table's chance is proportional to 1 / (the product of its cells'
    factorials). That holds whatever the two main effects, and however correlated the pair is.
    """
    cells = 8 * units.blocks + 4 * cases + 2 * halves[0] + halves[1]
    chances, observed = np.ones(1), 0
    for table in np.bincount(cells, minlength=8 * units.n_blocks).reshape(-1, 8):
        down, up = int(table[_SIGNS > 0].min()), int(table[_SIGNS < 0].min())
        if down + up:
            logs = -special.gammaln(table + np.arange(-down, up + 1)[:, None] * _SIGNS + 1).sum(axis=1)
            own = np.exp(logs - logs.max())
            chances, observed = np.convolve(chances, own / own.sum()), observed + down
    return float(np.clip(2 * min(chances[: observed + 1].sum(), chances[observed:].sum()), 1e-300, 1))


def beyond_additive_p_value(ranks: Floats, halves: Array, cases: Flags, units: Units) -> float:
    """A score test of the pair's product, beside a free curve for each member.

    Halving hides the curves, and a curved effect of one variable then looks like its interaction with any
    that is correlated with it. The model is logistic for classes, and linear otherwise.
    """
    scaled = 2 * ranks / units.n
    hinges = np.maximum(scaled[:, None] - _KNOTS[:, None], 0).reshape(-1, units.n)
    curves = np.vstack([scaled, scaled**2, hinges, halves, units.terms * np.sqrt(units.n)])
    weights, residuals = np.ones(units.n), units.scores
    if units.outcome.classes:
        chance = (
            np.bincount(units.blocks, cases + 0.0)[units.blocks] / np.bincount(units.blocks)[units.blocks]
        )
        logit = special.logit(np.clip(chance, 1e-3, 1 - 1e-3))
        for _ in range(_FITTING_ROUNDS):
            chance = special.expit(logit)
            weights = chance * (1 - chance)
            working = logit + (cases - chance) / weights
            logit = np.clip(working - _residuals(working[None], curves, weights, units)[0], -10, 10)
        residuals = working
    product = 1.0 * (halves[0] == halves[1])
    residuals, product = _residuals(np.array([residuals, product]), curves, weights, units)
    terms = weights * product * residuals
    modelled = (weights * product**2).sum()
    if not units.outcome.classes:
        modelled *= (residuals**2).sum() / max(1, units.freedom + len(units.terms) - len(curves))
    # The sandwich estimate guards against noise that is larger in some cells.
    variance = max(modelled, ((terms - terms.mean()) ** 2).sum())
    return float(2 * special.ndtr(-abs(terms.sum()) / np.sqrt(variance))) if variance > 1e-12 else 1.0


def _residuals(rows: Floats, curves: Floats, weights: Floats, units: Units) -> Floats:
    """By weighted least squares on `curves` and a level for each block."""
    both, starts = np.vstack([rows, curves]), units.block_starts[:-1]
    both -= (np.add.reduceat(both * weights, starts, axis=1) / np.add.reduceat(weights, starts))[
        :, units.blocks
    ]
    rows, curves = both[: len(rows)], both[len(rows) :]
    weighted = curves * weights
    slopes = np.linalg.solve(weighted @ curves.T + _RIDGE * np.eye(len(curves)), weighted @ rows.T)
    return rows - slopes.T @ curves
