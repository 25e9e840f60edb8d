"""Empirical Bayes variances (Smyth 2004): each variable borrows from those of a similar mean."""

from typing import NamedTuple

import numpy as np
from scipy import special

from rfselect.arrays import Floats

_FEWEST_VARIABLES = 10
_MOST_FREEDOM = 1000.0
_VARIABLES_PER_BAND, _MOST_BANDS = 200, 20
_LEAST_SHARE_OF_MEDIAN = 1e-5
_LEAST_SHARE_OF_CHANCE = 0.25
_LEAST_TREND = 0.5
"""The correlation of log variances with the order of the means, from which the prior follows the mean."""
_UNUSUAL = 0.005


class Prior(NamedTuple):
    freedom: float
    squares: Floats
    """Per variable, the prior variance times `freedom`, which is added to its residual sum of squares."""
    least_factor: float
    """The moderated sum of squares is at least this many times the variable's own.

    A variable far noisier than the rest, such as age among genes, must not be given their variance.
    """


def are_standardised(squares: Floats, freedom: int) -> bool:
    """Whether the columns' sums of squares are too alike for chance, as those of z scores are.

    Their variances then say nothing of their noise, and a prior would take a large effect for a small one.
    """
    logs = np.log(squares[squares > 0])
    if len(logs) < _FEWEST_VARIABLES:
        return False
    spread = 1.4826 * np.median(np.abs(logs - np.median(logs)))
    return bool(spread**2 < _LEAST_SHARE_OF_CHANCE * _trigamma(max(freedom, 1) / 2))


def fit_prior(residual_squares: Floats, means: Floats, freedom: int) -> Prior:
    """By the moments of the log variances, which follow a scaled F distribution."""
    varies = residual_squares > 0
    if varies.sum() < _FEWEST_VARIABLES or freedom < 1:
        return Prior(0.0, np.zeros(len(means)), 1.0)
    least = _LEAST_SHARE_OF_MEDIAN * np.median(residual_squares[varies])
    logs = np.log(np.maximum(residual_squares[varies], least) / 2) - special.digamma(freedom / 2)
    by_mean = np.argsort(means[varies], kind="stable")
    trends = np.ptp(logs) > 0 and abs(np.corrcoef(logs[by_mean], np.arange(len(logs)))[0, 1]) > _LEAST_TREND
    count = int(np.clip(len(logs) // _VARIABLES_PER_BAND, 1, _MOST_BANDS)) if trends else 1
    bands = np.array_split(by_mean, count)
    centres = [np.median(means[varies][band]) for band in bands]
    trend = np.interp(means, centres, [logs[band].mean() for band in bands])
    excess = ((logs - trend[varies]) ** 2).sum() / (len(logs) - count) - _trigamma(freedom / 2)
    candidates = np.geomspace(_MOST_FREEDOM, 0.01, 500)
    prior_freedom = float(np.interp(excess, _trigamma(candidates / 2), candidates))
    squares = 2 * np.exp(trend + special.digamma(prior_freedom / 2))
    # Past this ratio of its variance to the prior, a variable's moderated variance keeps pace with its own.
    ratio = special.fdtri(freedom, prior_freedom, 1 - _UNUSUAL)
    return Prior(prior_freedom, squares, float(1 + prior_freedom / (freedom * ratio)))


def _trigamma(values: Floats | float) -> Floats:
    trigamma: Floats = special.zeta(2, values)
    return trigamma
