"""Hidden factors: unmeasured causes that move many variables at once, estimated as in CATE and RUV-4.

Principal components of the residuals give the factors apart from their link to the outcome. That link is then
the robust regression, across variables, of each one's apparent effect on its loadings.
"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.errors import InputError
from rfselect.problem.covariates import outcome_rows
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.problem.projection import basis_of, residuals, within
from rfselect.problem.steps import Samples
from rfselect.spec import MOST_HIDDEN_FACTORS

_MOST_VARIABLES, _MOST_CELLS, _MOST_OF_THE_SHORTER_SIDE = 10_000, 20_000_000, 1500
_VARIABLES_PER_FACTOR = 20
_AUTO_SHARE_OF_FREEDOM = 1 / 3
_LEAST_UNIQUE_SHARE = 0.02
_HUBER, _BISQUARE, _FITTING_ROUNDS = 1.345, 4.685, 10


def with_hidden_factors(
    design: Design, samples: Samples, numbers: Ints, outcome: Outcome, asked: int | Literal["auto"]
) -> Design:
    """`numbers` are the positions of the predictors that are not categories."""
    if asked == 0:
        return design
    known = design.basis
    sides = basis_of(outcome_rows(outcome), design.blocks, known)
    values = _standardised(samples, numbers, design, known, sides)
    freedom = design.n_units - int(design.blocks.max()) - 1 - len(known) - len(sides)
    most = max(0, min(freedom // 2, len(values) // _VARIABLES_PER_FACTOR))
    if asked != "auto" and asked > most:
        raise InputError(
            f"hidden_factors is {asked:,}, but these data allow at most {most:,}: each takes two spare "
            f"samples and {_VARIABLES_PER_FACTOR} numeric variables.",
            "too_many_factors",
        )
    if most == 0:
        return design
    noise = residuals(values, sides)
    variances, directions = _components(noise)
    count = asked
    if count == "auto":
        dimensions = freedom + len(design.units) - design.n_units
        above = _above_noise(variances, dimensions, len(values))
        count = min(above, most, MOST_HIDDEN_FACTORS, int(freedom * _AUTO_SHARE_OF_FREEDOM))
    if count == 0:
        return design
    # As in factor analysis, a variable counts by how little of it is its own.
    scales = 1 / _unique_spreads(noise, directions[:count])
    directions = _components(noise * scales)[1][:count]
    values = values / _unique_spreads(noise, directions)
    loadings = values @ directions.T
    links = np.array([_robust_slopes(loadings, effects) for effects in sides @ values.T])
    factors = directions + links.T @ sides
    return replace(design, terms=np.vstack([design.terms, factors]), hidden_factors=count)


def _standardised(samples: Samples, numbers: Ints, design: Design, known: Floats, sides: Floats) -> Floats:
    """Evenly spaced variables, less what is known, and scaled so that their residuals have length 1."""
    size = len(design.units)
    most = min(
        _MOST_VARIABLES if size <= _MOST_OF_THE_SHORTER_SIDE else _MOST_OF_THE_SHORTER_SIDE,
        _MOST_CELLS // size,
    )
    values = samples.read(numbers[:: math.ceil(max(1, len(numbers)) / max(1, most))])
    missing = np.isnan(values)
    values = np.nan_to_num(values)
    values /= np.maximum(np.abs(values).max(axis=1, keepdims=True, initial=0), 1e-300)
    means = values.sum(axis=1, keepdims=True) / np.maximum((~missing).sum(axis=1, keepdims=True), 1)
    values = residuals(within(np.where(missing, means, values), design.blocks), known)
    lengths = np.linalg.norm(residuals(values, sides), axis=1)
    standardised: Floats = values[lengths > 1e-9] / lengths[lengths > 1e-9, None]
    return standardised


def _components(rows: Floats) -> tuple[Floats, Floats]:
    """The sums of squares and directions over samples, the largest first, from the smaller Gram matrix."""
    wide = len(rows) >= rows.shape[1]
    squares, vectors = np.linalg.eigh(rows.T @ rows if wide else rows @ rows.T)
    leading = vectors.T[::-1][:MOST_HIDDEN_FACTORS]
    directions = leading if wide else leading @ rows
    return squares[::-1], directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)


def _above_noise(squares: Floats, dimensions: int, variables: int) -> int:
    """How many components in a row pass the Marchenko-Pastur edge of those that remain."""
    for count in range(min(dimensions, variables) - 1):
        shorter, longer = sorted((dimensions - count, variables - count))
        edge = (1 + math.sqrt(shorter / longer)) ** 2 * (1 + 2 * (shorter * longer) ** (-1 / 3))
        if squares[count] <= edge * squares[count:].sum() / shorter:
            return count
    return min(dimensions, variables) - 1


def _unique_spreads(noise: Floats, directions: Floats) -> Floats:
    left = 1 - ((noise @ directions.T) ** 2).sum(axis=1, keepdims=True)
    spreads: Floats = np.sqrt(np.maximum(left, _LEAST_UNIQUE_SHARE))
    return spreads


def _robust_slopes(loadings: Floats, effects: Floats) -> Floats:
    """Huber's fit and then Tukey's, to which the true markers are outliers."""
    weights = np.ones(len(effects))
    for turn in range(2 * _FITTING_ROUNDS):
        weighted = loadings.T * weights
        slopes = np.asarray(np.linalg.lstsq(weighted @ loadings, weighted @ effects)[0], np.float64)
        errors = np.abs(effects - loadings @ slopes)
        errors /= max(1.4826 * float(np.median(errors)), 1e-12)
        weights = _HUBER / np.maximum(errors, _HUBER)
        if turn >= _FITTING_ROUNDS:
            weights = np.maximum(1 - (errors / _BISQUARE) ** 2, 0) ** 2
    return slopes
