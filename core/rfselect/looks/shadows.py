"""The forest's look: each variable's mean importance over many forests, against their shadows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.runtime.records import Array

_BORROWED_SHADOWS = 100
_FEWEST_FOR_A_MOMENT = 50


class Forests(NamedTuple):
    mean: Floats
    """Each variable's importance."""
    p_value: Floats
    p_range: tuple[Floats, Floats]
    """With the mean importance two standard errors higher, and lower."""
    kinds: int


def look_at_forests(importances: Iterable[Floats], entropies: Floats, traits: Array, forests: int) -> Forests:
    """Each forest's importances are those of the variables, and then of their shadows."""
    (sums, squares), shadows = np.zeros((2, len(traits))), np.empty((forests, len(traits)))
    for own_shadows, both in zip(shadows, importances, strict=True):
        own, own_shadows[:] = both.reshape(2, -1)
        sums += own
        squares += own**2
    mean = sums / forests
    error = np.sqrt(np.maximum(squares / forests - mean**2, 0) / (forests - 1))
    kinds = _kinds(entropies, traits)
    centre, spread = _centres_and_spreads(shadows, kinds)
    shadows -= centre
    shadows /= spread
    null = shadows.ravel()
    null.sort()
    # A null variable's mean is below one shadow in convex order, so by Hardy and Littlewood's bound its tail
    # is at most the share of the top of the null that has this mean.
    top_means = (np.cumsum(null[::-1]) / np.arange(1, len(null) + 1))[::-1]
    top_means = np.maximum.accumulate(top_means)

    def p_value(importance: Floats) -> Floats:
        score = (importance - centre) / spread
        reach = len(null) - np.searchsorted(top_means, score - 1e-9)
        return np.where(reach > 0, (1 + reach) / (1 + len(null)), _beyond(null, score))

    return Forests(
        mean, p_value(mean), (p_value(mean + 2 * error), p_value(mean - 2 * error)), int(kinds.max()) + 1
    )


def _beyond(null: Floats, score: Floats) -> Floats:
    """For scores above all of the sorted null, Markov's bound on the fourth moment of its top tenth."""
    top, least = null[len(null) * 9 // 10 :], 1 / (1 + len(null))
    if len(top) < _FEWEST_FOR_A_MOMENT or top[-_FEWEST_FOR_A_MOMENT] == top[0]:
        return np.full(len(score), least)
    moment = ((top - top[0]) ** 4).sum() * least
    bound: Floats = np.minimum(least, moment / np.maximum(score - top[0], top[-1] - top[0]) ** 4)
    return bound


def _kinds(entropies: Floats, traits: Array) -> Ints:
    """Columns of one kind have about the same chance importance: alike in entropy, type and missingness."""
    band = np.floor(2 * np.log2(np.maximum(entropies, 1e-3)) + 1e-9).astype(np.int64)
    return np.unique(4 * band + traits, return_inverse=True)[1]


def _centres_and_spreads(null: Floats, kinds: Ints) -> tuple[Floats, Floats]:
    """Per column, the mean and standard deviation of the shadows of its kind.

    A rare kind's few shadows can understate its spread, so that is raised towards the spread of all.
    """
    counts = np.bincount(kinds) * len(null)
    centres = np.bincount(kinds, null.sum(axis=0)) / counts
    squares = np.bincount(kinds, sum((shadows - centres[kinds]) ** 2 for shadows in null))
    pooled = squares.sum() / counts.sum() or 1.0
    variances = np.maximum(
        squares / counts, (squares + _BORROWED_SHADOWS * pooled) / (counts + _BORROWED_SHADOWS)
    )
    return centres[kinds], np.sqrt(variances)[kinds]
