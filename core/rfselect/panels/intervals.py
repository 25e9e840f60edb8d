"""95% intervals for a metric."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from rfselect.panels.documents import Performance
from rfselect.panels.metrics import METRICS, Measured, mean_of
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.problem.resampling import subjects_by_kind

_SHARED_TRAINING = 2.0
"""Each fold trains on the samples that the others test. That can double the variance, as it does on noise."""


def over_repeats(repeats: Sequence[Measured]) -> tuple[float, float]:
    """The value and the variance of a repeated cross-validation."""
    return mean_of(repeats).value, _SHARED_TRAINING * float(np.mean([each.variance for each in repeats]))


def performance(value: float, variance: float, outcome: Outcome, design: Design) -> Performance:
    metric, reach = METRICS[outcome.task], _quantile(design)
    if metric == "r_squared":
        # The unexplained share is a ratio of variances, so its logarithm is nearer to normal.
        factor = math.exp(min(20, reach * math.sqrt(variance) / max(1 - value, 1e-12)))
        return Performance(
            metric=metric, value=value, low=1 - (1 - value) * factor, high=1 - (1 - value) / factor
        )
    # Wilson's interval, for as many trials as give this variance. Where few pairs or none are in the wrong
    # order the variance says little, so the trials are limited by the subjects.
    fewest = min(filter(None, subjects_by_kind(outcome, design).values()))
    trials = min(value * (1 - value) / variance if variance > 1e-15 else math.inf, 6 * fewest)
    pull = reach**2 / trials
    middle = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, min(value, middle - half)), min(1.0, max(value, middle + half))
    # Small blocks hold few pairs, and all of those can be in the right order by luck.
    pairs = fewest * (1 if 2 * design.strata.max() >= fewest else 2)
    return Performance(metric=metric, value=value, low=min(low, pairs / (pairs + reach**2)), high=high)


def difference(value: float, variance: float, outcome: Outcome, design: Design) -> Performance:
    half = _quantile(design) * math.sqrt(variance)
    return Performance(metric=METRICS[outcome.task], value=value, low=value - half, high=value + half)


def _quantile(design: Design) -> float:
    return float(special.stdtrit(max(1, design.n_subjects - 1), 0.975))
