"""Strata of samples that the covariates make alike, such as those of the propensity score.

Permuting assumes that the outcome's residuals have one variance. Where that follows a covariate, a variable
whose spread does too would be a false marker, unless samples trade places only with their like.
"""

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.problem.design import Design, in_mixed_block, renumbered
from rfselect.problem.projection import residuals, within

_UNITS_PER_STRATUM, _FEWEST_PER_STRATUM, _MOST_STRATA = 25, 12, 20
_MOST_SPREAD_STRATA, _LEAST_EVIDENCE_OF_SPREAD = 4, 2.0


def like_samples(
    columns: list[Floats], targets: Floats, basis: Floats, design: Design, is_regression: bool
) -> Ints:
    """The design's blocks, cut by covariates of few values, by the fitted spread, and by the fitted outcome.

    `targets` and `basis` are orthonormal rows for the outcome and the covariates' terms.
    """
    blocks = design.blocks
    if len(basis) == 0:
        return blocks
    left = residuals(targets, basis)
    sizes = np.abs(left).sum(axis=0, keepdims=True)
    moments = np.vstack([targets, within(sizes, blocks) / (np.linalg.norm(within(sizes, blocks)) or 1)])
    levels = [renumbered(np.unique(column, return_inverse=True)[1]) for column in columns]
    for codes in sorted(levels, key=lambda codes: -_excess_fit(moments, codes)):
        crossed = renumbered(blocks * (codes.max() + 1) + codes)
        has_room = (crossed.max() + 1) * _FEWEST_PER_STRATUM <= design.n_units
        if has_room and not in_mixed_block(design.units, codes).any():
            blocks = crossed
    # For classes and survival, the variance follows from the fitted outcome.
    if is_regression:
        spread = within(sizes, blocks)[0]
        fit = basis @ spread
        if design.n_units * (fit @ fit) > _LEAST_EVIDENCE_OF_SPREAD * len(basis) * (spread @ spread):
            blocks = _cut(blocks, fit @ basis, design, _MOST_SPREAD_STRATA)
    slopes = targets @ basis.T
    leading = slopes[0] if len(slopes) == 1 else np.linalg.svd(slopes)[2][0]
    return _cut(blocks, leading @ basis, design, _MOST_STRATA)


def _excess_fit(moments: Floats, codes: Ints) -> float:
    """How much of the outcome and its spread the levels explain, beyond chance."""
    explained = float(((moments - within(moments, codes)) ** 2).sum())
    return round(explained - len(moments) * int(codes.max()) / len(codes), 9)


def _cut(blocks: Ints, fitted: Floats, design: Design, most: int) -> Ints:
    """Each block into equal strata of `fitted`, between units. Its sign plays no part."""
    fitted = np.round(np.bincount(design.units, fitted) / np.bincount(design.units), 9)
    fitted *= np.sign(fitted[np.abs(fitted).argmax()])
    block_of, strata = np.zeros((2, design.n_units), np.int64)
    block_of[design.units] = blocks
    for block in np.flatnonzero(np.bincount(block_of) >= 2 * _FEWEST_PER_STRATUM):
        own = np.flatnonzero(block_of == block)
        twice_midrank = sum(
            np.searchsorted(np.sort(fitted[own]), fitted[own], side) for side in ("left", "right")
        )
        count = int(np.clip(len(own) // _UNITS_PER_STRATUM, 2, most))
        strata[own] = twice_midrank * count // (2 * len(own))
    return renumbered(blocks * most + strata[design.units])
