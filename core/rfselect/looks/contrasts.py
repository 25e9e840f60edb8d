"""Columns and the outcome as orthonormal contrasts over the units, so that a test is a matrix product."""

from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import centred_midranks
from rfselect.forest.runtime.records import Array, Columns
from rfselect.looks.kernels import orthonormalise
from rfselect.looks.units import Units, less_means
from rfselect.problem.problem import Problem

VALUE, RANK, SPREAD, MISSING = range(4)
"""A number's contrasts. `SPREAD` is the squared rank, and `MISSING` comes only with missing values."""
MOST_LEVELS = 32
"""A category with more shares its contrasts out among them."""

LEFT_BY_A_WEAK_FIT = 0.7
_MOST_UNITS_IN_SINGLE = 8192


class Sides(NamedTuple):
    """The outcome's contrasts, and which of them each look uses."""

    contrasts: Floats
    value: range
    rank: range
    shape: range


class Reading(NamedTuple):
    """A row per column, and a value per unit."""

    values: Floats
    ranks: Array
    """Dense, from 1, and 0 where missing."""


def outcome_sides(units: Units) -> Sides:
    outcome = units.outcome
    if outcome.classes:
        flags = 1.0 * (outcome.y == np.unique(outcome.y)[1:, None])
        contrasts = orthonormal(flags[None], units, 0)[0]
        contrasts = contrasts[contrasts.any(axis=1)]
        every = range(len(contrasts))
        return Sides(contrasts, every, every, every)
    if outcome.task == "survival":
        # A second contrast would respond to differences in censoring.
        return Sides(orthonormal(units.scores[None, None], units, 0)[0], range(1), range(1), range(1))
    ranks = centred_midranks(dense_ranks(units.centred(outcome.y[None])))[0]
    contrasts = orthonormal(
        np.array([[outcome.y / (np.abs(outcome.y).max() or 1), ranks, ranks**2]]), units, RANK
    )[0]
    return Sides(contrasts, range(1), range(1, 2), range(1, 2 + contrasts[SPREAD].any()))


def read_units(problem: Problem, columns: Columns | None, units: Units, positions: Ints) -> Reading:
    values = problem.read(positions)
    if not problem.design.adjusts and units.n == problem.n:
        return Reading(values, dense_ranks(values) if columns is None else columns.ranks[positions])
    categorical = problem.predictors.many_levels[problem.columns[positions]]
    means = units.averaged(values)
    means[categorical] = values[categorical][:, units.samples[units.starts[:-1]]]
    return Reading(means, dense_ranks(means))


def aligned_ranks(reading: Reading, units: Units) -> Floats:
    """Midranks about 0, with 0 where missing. Some columns are ranked once blocks and terms are taken out.

    That pays where those explain much, and add to the values. Elsewhere it would let the outliers of a skewed
    column set the fit, which then breaks ties and reorders all the small values.
    """
    ranks = centred_midranks(reading.ranks)
    if units.freedom == units.n - 1:
        return ranks
    left = _share_left(np.where(reading.ranks > 0, ranks, np.nan), units)
    aligns = left < LEFT_BY_A_WEAK_FIT
    aligns[aligns] = _share_left(reading.values[aligns], units) < left[aligns]
    ranks[aligns] = centred_midranks(dense_ranks(units.centred(reading.values[aligns])))
    return ranks


def rank_share_left(ranks: Array, units: Units) -> Floats:
    return _share_left(np.where(ranks > 0, centred_midranks(ranks), np.nan), units)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _share_left(rows: Floats, units: Units) -> Floats:
    """Of each row's variance, by the blocks and terms. It is about 1 where they are unrelated to the row."""
    parts = np.array([units.centred(rows), less_means(rows, np.array([0, units.n]))])
    parts[np.isnan(parts)] = 0
    left, whole = np.einsum("pcu,pcu->pc", parts, parts)
    share: Floats = left / whole * (units.n - 1) / max(1, units.freedom)
    return share


def number_contrasts(reading: Reading, ranks: Floats, units: Units, with_missing: bool) -> Floats:
    """By column, contrast and unit. `ranks` are the aligned ones."""
    contrasts = np.empty((len(ranks), MISSING + with_missing, units.n))
    contrasts[:, VALUE], contrasts[:, RANK] = reading.values, ranks
    np.square(ranks, out=contrasts[:, SPREAD])
    if with_missing:
        missing = contrasts[:, MISSING] = reading.ranks == 0
        contrasts[:, :MISSING] += np.where(missing, np.nan, 0)[:, None]
    return orthonormal(contrasts, units, RANK)


def level_codes(ranks: Array) -> Ints:
    """A category's levels, missing among them, numbered from the most frequent."""
    codes = np.empty(ranks.shape, np.int64)
    for own, column in zip(codes, ranks, strict=True):
        own[:] = np.argsort(np.argsort(-np.bincount(column), kind="stable"))[column] % MOST_LEVELS
    return codes


def level_contrasts(codes: Ints, count: int, units: Units) -> Floats:
    return orthonormal(1.0 * (codes[:, None] == np.arange(1, count + 1)[:, None]), units, 0)


def orthonormal(rows: Floats, units: Units, first: int) -> Floats:
    """By column, contrast and unit. Those from `first` on are made orthogonal to each other."""
    rows = units.centred(rows.reshape(-1, units.n)).reshape(rows.shape)
    orthonormalise(rows, first)
    return rows


def whole_length(units: Units) -> float:
    """The length to which contrasts are scaled before they are rounded.

    By Cauchy-Schwarz, no partial sum of a product then leaves the whole numbers that its type holds. So every
    product is exact, in whatever order the machine's linear algebra adds it up.
    """
    return 4000.0 if units.n <= _MOST_UNITS_IN_SINGLE else 2.0**24


def as_whole_numbers(contrasts: Floats, units: Units) -> Array:
    kind = np.float32 if units.n <= _MOST_UNITS_IN_SINGLE else np.float64
    return np.rint(contrasts * whole_length(units)).astype(kind)
