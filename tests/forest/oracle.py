"""A slow, plain tree, straight from the definitions. Every fast path must agree with it."""

from itertools import combinations

import numpy as np
from scipy import stats


def gini_gain(y, weights, left):
    def purity(side):
        return (np.bincount(y[side].astype(int), weights[side]) ** 2).sum() / weights[side].sum()

    return purity(left) + purity(~left) - purity(left | ~left)


def variance_gain(y, weights, left):
    def squares(side):
        return (weights[side] * (y[side] - np.average(y[side], weights=weights[side])) ** 2).sum()

    return squares(left | ~left) - squares(left) - squares(~left)


def log_rank(time, event, weights, left):
    """None where the statistic has no variance."""
    excess = variance = 0.0
    for moment in np.unique(time[event]):
        at_risk, dying = weights * (time >= moment), weights * (event & (time == moment))
        total, share = at_risk.sum(), at_risk[left].sum() / at_risk.sum()
        excess += dying[left].sum() - dying.sum() * share
        if total > 1:
            variance += dying.sum() * share * (1 - share) * (total - dying.sum()) / (total - 1)
    return abs(excess) / np.sqrt(variance) if variance > 1e-12 else None


def gain(outcome, rows, weights, left):
    if outcome.task == "survival":
        return log_rank(outcome.y[rows], outcome.event[rows], weights, left)
    return (gini_gain if outcome.classes else variance_gain)(outcome.y[rows], weights, left)


def partitions(x, categorical):
    """Every way in which a column can split its samples, as masks of the left side."""
    missing = np.isnan(x)
    if categorical:
        codes = np.where(missing, -1, x)
        levels = np.unique(codes)
        subsets = (subset for size in range(1, len(levels)) for subset in combinations(levels[1:], size))
        return [np.isin(codes, subset) for subset in subsets]
    cuts = [x <= value for value in np.unique(x[~missing])]
    sides = cuts + [cut | missing for cut in cuts] * bool(missing.any())
    return [left for left in sides if not left.all()]


def gains(outcome, x, categorical, rows, weights, min_leaf):
    found = [
        gain(outcome, rows, weights, left)
        for left in partitions(x[rows], categorical)
        if min(weights[left].sum(), weights[~left].sum()) >= min_leaf
    ]
    return [value for value in found if value is not None]


def quadratic_test(g, h, weights):
    """The statistic, degrees of freedom and log p-value of Hothorn et al. 2006, from its matrix formulas."""
    n = weights.sum()
    mean_h = weights @ h / n
    variance_h = (h - mean_h).T @ ((h - mean_h) * weights[:, None]) / n
    sum_g, squares_g = weights @ g, g.T @ (g * weights[:, None])
    deviation = (h.T @ (g * weights[:, None])).ravel() - np.kron(mean_h, sum_g)
    covariance = np.kron(variance_h, n * squares_g - np.outer(sum_g, sum_g)) / (n - 1)
    statistic = deviation @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ deviation
    freedom = np.linalg.matrix_rank(covariance, tol=1e-9 * max(1.0, np.abs(covariance).max()))
    return statistic, freedom, stats.chi2.logsf(statistic, freedom) if freedom else 0.0


def coded(values, categorical):
    return (values[:, None] == np.unique(values)).astype(float) if categorical else values[:, None]


def discordance(time, event, risk):
    earlier = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    wrong = (risk[:, None] < risk) + 0.5 * (risk[:, None] == risk)
    return wrong[earlier].mean() if earlier.any() else np.nan
