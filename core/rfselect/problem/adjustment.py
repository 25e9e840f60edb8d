"""Taking batches, subjects and covariates out of the data, so that no column can stand in for them.

A sample is always set against one random sample of each other unit. Against all their samples, the number of
replicates would show in the result, and that number often follows the outcome.
"""

import itertools
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.random import PCG64, Generator

from rfselect.arrays import Floats, Ints
from rfselect.problem.design import Design
from rfselect.problem.projection import residuals, within

Rank = Callable[[Floats], Ints]
"""Gives each row's dense ranks from 1, with 0 where missing."""


class _Draws:
    """Random numbers for consecutive columns. A column gets the same ones whichever others come with it."""

    def __init__(self, seed: int, columns: range) -> None:
        self._seed, self._columns, self._streams = seed, columns, itertools.count()

    def uniform(self, width: int) -> Floats:
        """A row per column. Each call has its own stream, entered where the first column's row starts."""
        stream = PCG64([self._seed, next(self._streams)]).advance(self._columns.start * width)
        return Generator(stream).random((len(self._columns), width))


def adjusted(values: Floats, design: Design, seed: int, first_column: int, rank: Rank) -> Floats:
    """`values` has a row for each column from `first_column` on."""
    random = _Draws(seed, range(first_column, first_column + len(values)))
    if len(design.terms):
        return _regressed(rank(values), design, random, rank)
    if design.within_subjects:
        values = _centred(values, design, random)
    return _aligned(values, design, random) if design.strata.any() else values


def less_block_medians(y: Floats, blocks: Ints) -> Floats:
    ordered, sizes = y[np.lexsort((y, blocks))], np.bincount(blocks)
    starts = np.cumsum(sizes) - sizes
    centred: Floats = y - (ordered[starts + (sizes - 1) // 2] / 2 + ordered[starts + sizes // 2] / 2)[blocks]
    return centred


def _regressed(ranks: Ints, design: Design, random: _Draws, rank: Rank) -> Floats:
    """Normal scores less their fit on the terms, and scaled to one spread in every stratum.

    Ties and missing values fall at random, or their residuals would spell out the covariates for a forest.
    """
    count = ranks.shape[1]
    if not (untied := ranks.max(axis=1) == count).all():
        draws, missing = random.uniform(count), ranks == 0
        ranks[~untied] = rank((ranks + draws)[~untied])
        if missing.any():
            # The known values get the whole range of scores, and the missing ones random scores.
            lacking = missing.sum(axis=1, keepdims=True)
            places = np.where(missing, draws, (ranks - lacking - 0.5) / np.maximum(count - lacking, 1))
            ranks = np.where(lacking > 0, 1 + (places * count).astype(np.int64), ranks)
    scores = _normal_scores(count).take(ranks - 1)
    if design.spans_strata:
        scores = within(scores, design.strata)
    scores = residuals(within(scores, design.blocks), design.basis)
    if not design.within_subjects:
        squares = scores**2
        scores /= np.sqrt(squares - within(squares, design.blocks) + 1e-9)
    # Rounding keeps the ranks the same however the products were summed.
    return scores.round(9)


@lru_cache(maxsize=4)
def _normal_scores(count: int) -> Floats:
    return np.array([NormalDist().inv_cdf((at + 0.5) / count) for at in range(count)])


def _one_of_each(groups: Ints, random: _Draws) -> Ints:
    """For each column, the position of a random member of every group."""
    sizes = np.bincount(groups)
    picks = np.cumsum(sizes) - sizes + (random.uniform(len(sizes)) * sizes).astype(np.int64)
    members: Ints = np.argsort(groups, kind="stable")[picks]
    return members


def _centred(values: Floats, design: Design, random: _Draws) -> Floats:
    """Each value less the mean of itself and the other units of its block."""
    standing = np.take_along_axis(values, _one_of_each(design.units, random), axis=1)
    block_of = np.empty(design.n_units, np.int64)
    block_of[design.units] = design.blocks
    order, sizes = np.argsort(block_of, kind="stable"), np.bincount(block_of)

    def over_others(terms: Floats) -> Floats:
        totals = np.add.reduceat(terms[:, order], np.cumsum(sizes) - sizes, axis=1)
        others: Floats = totals[:, design.blocks] - terms[:, design.units]
        return others

    sums, counts = over_others(np.nan_to_num(standing)), over_others(1.0 - np.isnan(standing))
    return (values * counts - sums) / (counts + 1)


def _aligned(values: Floats, design: Design, random: _Draws) -> Floats:
    """Quantile normalisation across batches.

    A value becomes the whole column's value at the quantile that it has in its stratum. So every stratum has
    the column's own mix of values, ties and missing ones, which rank lowest.
    """
    values = np.nan_to_num(values, nan=-np.inf)
    quantiles = np.empty_like(values)
    for members in np.split(
        np.argsort(design.strata, kind="stable"), np.cumsum(np.bincount(design.strata))[:-1]
    ):
        units = np.unique(design.units[members], return_inverse=True)[1]
        shuffled = np.argsort(random.uniform(len(units)), axis=1)
        by_value = np.argsort(np.take_along_axis(values[:, members], shuffled, axis=1), axis=1, kind="stable")
        places = np.argsort(np.take_along_axis(shuffled, by_value, axis=1), axis=1)
        standing = np.take_along_axis(places, _one_of_each(units, random), axis=1)
        is_standing = np.zeros(places.shape, np.int64)
        np.put_along_axis(is_standing, standing, 1, axis=1)
        up_to = np.take_along_axis(np.cumsum(is_standing, axis=1), places, axis=1)
        others_below = up_to - (standing[:, units] <= places)
        quantiles[:, members] = (others_below + random.uniform(len(units))) / standing.shape[1]
    positions = np.minimum(quantiles * values.shape[1], values.shape[1] - 1).astype(np.int64)
    aligned = np.take_along_axis(np.sort(values, axis=1), positions, axis=1)
    return np.where(aligned == -np.inf, np.nan, aligned)
