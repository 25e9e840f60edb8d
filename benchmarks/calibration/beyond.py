"""Effects that a test of shifts cannot see, and additive effects that must not pass for interactions."""

from functools import partial

import numpy as np

from benchmarks.calibration.designs import Case, first
from benchmarks.calibration.peers import limma


def wider_spread(rng, strength, *, variables=1000):
    y, X = np.arange(120) < 60, rng.normal(size=(120, variables))
    X[y, :20] *= 1 + 2 * strength
    return Case(X, y, first(20, variables, strength))


def u_shaped_classes(rng, strength, *, variables=1000):
    """Cases lie 2 SD above or below the controls, at random."""
    y, X = np.arange(120) < 60, rng.normal(size=(120, variables))
    X[y, :20] += 2 * strength * rng.choice([-1, 1], (60, 20))
    return Case(X, y, first(20, variables, strength))


def u_shaped_regression(rng, strength, *, variables=1000):
    """The outcome is the square of a factor that 20 variables measure, each with a correlation of 0.83."""
    factor, X = rng.normal(size=120), rng.normal(size=(120, variables))
    X[:, :20] += 1.5 * strength * factor[:, None]
    y = factor**2 + rng.normal(0, 0.5, 120)
    return Case(X, y, first(20, variables, strength), peers=lambda: {"limma": limma(X, y)})


def exclusive_or(rng, strength, *, samples=300, variables=5000):
    X = rng.normal(size=(samples, variables))
    y = (X[:, 0] > 0) ^ (X[:, 1] > 0) ^ (rng.random(samples) < (0.1 if strength else 0.5))
    return Case(X, y, first(2, variables, strength))


def bands(rng, strength, *, variables=50):
    """The class alternates over four bands of one variable, so that its ranks have no trend or curve."""
    X = rng.random((500, variables))
    y = (np.digitize(X[:, 0], [0.146, 0.5, 0.854]) % 2 == 0) ^ (rng.random(500) < (0.1 if strength else 0.5))
    return Case(X, y, first(1, variables, strength))


def _outcome(rng, score, task):
    if task == "regression":
        return score + rng.normal(size=len(score))
    if task == "survival":
        failure, censoring = rng.exponential(np.exp(-score)), rng.exponential(2, len(score))
        return np.minimum(failure, censoring), failure <= censoring
    return score + rng.logistic(size=len(score)) > np.quantile(score, 0.75)


def product(rng, strength, *, task, samples=300, variables=1000):
    X = rng.normal(size=(samples, variables))
    return Case(
        X, _outcome(rng, 2 * strength * X[:, 0] * X[:, 1], task), first(2, variables, strength), peers=dict
    )


def additive(rng, strength, *, task, samples=500, variables=200):
    """Strong straight, stepped and U-shaped effects, each with nine variables correlated with it at 0.8."""
    X = rng.normal(size=(samples, variables))
    X[:, 4:40] = 0.8 * np.tile(X[:, :4], 9) + 0.6 * X[:, 4:40]
    score = 1.5 * X[:, 0] + 1.5 * X[:, 1] + 2 * (X[:, 2] > 0.5) + 1.5 * X[:, 3] ** 2
    return Case(X, _outcome(rng, strength * score, task), first(40, variables, strength))


def two_strong_markers(rng, strength, *, variables=20):
    y, X = np.arange(1000) < 200, rng.normal(size=(1000, variables))
    X[y, :2] += 1.5 * strength
    return Case(X, y, first(2, variables, strength))


BEYOND_SHIFTS = {
    "three times the spread": (wider_spread, 0.8),
    "U-shaped, classes": (u_shaped_classes, 0.8),
    "U-shaped, regression": (u_shaped_regression, 0.8),
    "exclusive-or of 2 in 300 x 5,000": (exclusive_or, 0.9),
    "product of 2, regression": (partial(product, task="regression"), 0.9),
    "product of 2, survival": (partial(product, task="survival"), 0.9),
    "four alternating bands in 500 x 50": (bands, 0.8),
}
"""With the least sensitivity asked of each."""
ADDITIVE = {
    **{
        f"additive, {task}": partial(additive, task=task)
        for task in ("classification", "regression", "survival")
    },
    "two strong markers in 1,000 x 20": two_strong_markers,
}
