"""The AUC, R squared and C index of predictions, with each subject's influence on them.

Samples are compared only within blocks. Folds are blocks, because scores from different models have different
scales. Strata are too, so that telling batches apart earns nothing.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.problem.outcome import Outcome
from rfselect.spec import Task

Metric = Literal["auc", "r_squared", "c_index"]
METRICS: dict[Task, Metric] = {"classification": "auc", "regression": "r_squared", "survival": "c_index"}
CHANCE: dict[Metric, float] = {"auc": 0.5, "r_squared": 0.0, "c_index": 0.5}

_PAIRS_AT_ONCE = 1 << 20


class Measured(NamedTuple):
    value: float
    """NaN where no samples can be compared."""
    influence: Floats
    """Per subject. The sum of their squares is the variance over test sets of this size."""

    @property
    def variance(self) -> float:
        count = len(self.influence)
        return float(self.influence @ self.influence) * count / max(1, count - 1)

    def less(self, other: "Measured") -> "Measured":
        """The paired difference."""
        return Measured(self.value - other.value, self.influence - other.influence)


def mean_of(measures: Sequence[Measured]) -> Measured:
    """Of those that are known."""
    known = [each for each in measures if not math.isnan(each.value)] or measures
    return Measured(
        float(np.mean([each.value for each in known])), np.mean([each.influence for each in known], 0)
    )


def measure(outcome: Outcome, predicted: Floats, subjects: Ints, strata: Ints, folds: Ints) -> Measured:
    """`predicted` has a column per class, or one. Several classes give the mean AUC against the rest."""
    blocks = folds * (strata.max() + 1) + strata
    if outcome.task == "regression":
        found = _r_squared(outcome.y, predicted[:, 0], strata)
    elif outcome.task == "survival":
        found = _concordance(*_survival_pairs(outcome, predicted[:, 0], blocks))
    else:
        codes = range(len(outcome.classes) == 2, len(outcome.classes))
        found = mean_of(
            [_concordance(*_class_pairs(outcome.y == at, predicted[:, at], blocks)) for at in codes]
        )
    return Measured(found.value, np.bincount(subjects, found.influence).astype(np.float64))


def _r_squared(y: Floats, predicted: Floats, strata: Ints) -> Measured:
    def centred(values: Floats) -> Floats:
        return values - (np.bincount(strata, values) / np.maximum(1, np.bincount(strata)))[strata]

    errors, spread = (centred(y - predicted) if strata.any() else y - predicted) ** 2, centred(y) ** 2
    if spread.sum() <= 1e-24 * (y @ y):
        return Measured(math.nan, np.zeros(len(y)))
    unexplained = errors.sum() / spread.sum()
    return Measured(float(1 - unexplained), (unexplained * spread - errors) / spread.sum())


def _concordance(right: Floats, pairs: Floats) -> Measured:
    """From each sample's pairs, and those of them that are in the right order."""
    if not pairs.any():
        return Measured(math.nan, pairs)
    share = right.sum() / pairs.sum()
    return Measured(float(share), (right - share * pairs) / (pairs.sum() / 2))


def _class_pairs(cases: Flags, scores: Floats, blocks: Ints) -> tuple[Floats, Floats]:
    count = len(cases)
    keys, (right, pairs) = blocks * count + np.searchsorted(np.sort(scores), scores), np.zeros((2, count))
    for side in (cases, ~cases):
        others, own, first = np.sort(keys[~side]), keys[side], blocks[side] * count
        start = np.searchsorted(others, first)
        below = (np.searchsorted(others, own) + np.searchsorted(others, own, "right")) / 2 - start
        pairs[side] = np.searchsorted(others, first + count) - start
        right[side] = below if side is cases else pairs[side] - below
    return right, pairs


def _survival_pairs(outcome: Outcome, risk: Floats, blocks: Ints) -> tuple[Floats, Floats]:
    """Harrell's: a sample that was censored at the time of another's event outlived it."""
    right, pairs = np.zeros((2, len(risk)))
    labels, order = outcome.labels, np.argsort(blocks, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
        failed, step = members[outcome.event[members]], max(1, _PAIRS_AT_ONCE // len(members))
        for start in range(0, len(failed), step):
            own = failed[start : start + step]
            comparable = labels[own, None] < labels[members]
            ordered = comparable * (np.sign(risk[own, None] - risk[members]) + 1) / 2
            for total, counts in ((right, ordered), (pairs, comparable)):
                total[own] += counts.sum(axis=1)
                total[members] += counts.sum(axis=0)
    return right, pairs
