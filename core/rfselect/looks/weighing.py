"""How far to trust the test on values and the test on ranks, given the shape of the data's noise.

This is judged on the residuals of many columns together, so it does not favour any one of them.
"""

import math
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.looks.contrasts import RANK, Reading
from rfselect.looks.permutations import permuted_sides
from rfselect.looks.survey import Kind, Survey, View
from rfselect.looks.tails import Look, rank_slack

_COLUMNS_TRIED, _CELLS_TRIED, _DRAWS_TRIED, _MOST_CELLS_PERMUTED = 256, 1 << 19, 32_768, 1 << 21
_PLANTED_T = 3.5
_TAIL, _TEMPER_BY_CHANCE, _FEW_DEGREES = 0.002, 1.04, 4
_LEAST_VALUE_WEIGHT, _LEAST_RANK_WEIGHT = 0.01, 0.1


class Weights(NamedTuple):
    value: float = 1.0
    rank: float = 1.0
    temper: float = 1.0
    """Of the test on values."""


def weigh_shift_looks(view: View, survey: Survey, prior_freedom: float) -> Weights:
    """The look that better sees a shift planted in the residuals gets full weight."""
    units, sides = view.units, view.sides
    numbers = np.flatnonzero(survey.squares > 0)
    if len(numbers) == 0 or units.residual_freedom < 1:
        return Weights()
    tried = numbers[:: math.ceil(len(numbers) / min(_COLUMNS_TRIED, max(8, _CELLS_TRIED // units.n)))]
    fitted, plain = sides.contrasts[sides.value], Kind(0, False, 0)
    noise = _residuals(view.read(tried).values / np.sqrt(survey.squares[tried, None]), fitted, view)
    value, rank, _ = view.ranges(plain)
    temper = _temper(noise, fitted, Look(*value, units.freedom), view)
    planted = noise + _PLANTED_T / math.sqrt(units.residual_freedom) * fitted[0]
    ranks = view.contrasts(Reading(planted, dense_ranks(planted)), plain)[:, RANK]
    explained = np.median(((ranks @ sides.contrasts[sides.rank].T) ** 2).sum(axis=1))
    slack = rank_slack(sides.contrasts[sides.rank])
    by_rank = Look(*rank, units.freedom, slack).surprise(explained / max(slack - explained, 1e-9))
    odds = np.array(_PLANTED_T**2 / (units.residual_freedom + prior_freedom))
    by_value = Look(*value, units.freedom + prior_freedom, temper=temper).surprise(odds)
    lead = min(float(by_rank), -math.log(units.least_p_value + 1e-300)) - float(by_value)
    handicap = round(math.exp(-4 * abs(lead)), 2)
    if lead > 0:
        return Weights(value=max(handicap, _LEAST_VALUE_WEIGHT), temper=temper)
    return Weights(rank=max(handicap, _LEAST_RANK_WEIGHT), temper=temper)


def _residuals(values: Floats, fitted: Floats, view: View) -> Floats:
    """Of length 1."""
    noise = np.nan_to_num(view.units.centred(values))
    noise -= noise @ fitted.T @ fitted
    noise /= np.maximum(np.linalg.norm(noise, axis=1, keepdims=True), 1e-9)
    return noise


def _temper(noise: Floats, fitted: Floats, look: Look, view: View) -> float:
    """Outliers or skew in a small group make the t test overstate its surprise, by about this factor."""
    count = max(1, min(_DRAWS_TRIED // len(noise), _MOST_CELLS_PERMUTED // fitted.size))
    if count * len(noise) < 10 / _TAIL:
        return 1.0
    permuted = permuted_sides(fitted, count, view.units, 0)

    def stated(noise: Floats) -> float:
        products = (noise @ permuted).reshape(len(noise), -1, count)
        explained = np.quantile((products**2).sum(axis=1), 1 - _TAIL)
        return float(look.surprise(explained / max(1 - explained, 1e-9)))

    due = -math.log(_TAIL)
    if view.units.residual_freedom < _FEW_DEGREES:
        # Residuals in so few dimensions have a long tail even where the noise is normal.
        due = max(due, stated(_residuals(np.random.default_rng(0).normal(size=noise.shape), fitted, view)))
    return round(max(1.0, stated(noise) / due / _TEMPER_BY_CHANCE), 2)
