"""Predicting samples that neither a selection nor the forest on its variables has seen."""

import numpy as np

from rfselect.arrays import Flags, Floats
from rfselect.methods.out_of_bag import error_of, sample_errors
from rfselect.panels.metrics import measure
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome


def blind_votes(outcome: Outcome, training: Flags) -> Floats:
    """The prediction from no variable: the commonest class, the mean, or equal risks."""
    y = outcome.y[training]
    vote = (
        np.bincount(y.astype(np.int64), minlength=len(outcome.classes)) if outcome.classes else [y.mean(), 1]
    )
    return np.tile(np.array(vote, np.float64), (len(outcome.y), 1))


def error_among(outcome: Outcome, votes: Floats, samples: Flags) -> float:
    error = error_of(outcome.of(np.flatnonzero(samples)), votes[samples])
    return np.nan if error is None else error


def auc_among(outcome: Outcome, design: Design, votes: Floats, samples: Flags) -> float:
    """As a panel's: within strata, and of each class against the rest. NaN without classes."""
    if not outcome.classes:
        return np.nan
    rows = np.flatnonzero(samples)
    shares = votes[rows] / np.maximum(votes[rows].sum(axis=1, keepdims=True), 1)
    return measure(outcome.of(rows), shares, design.subjects[rows], design.strata[rows], 0 * rows).value


def errors_by_class(outcome: Outcome, votes: Floats, samples: Flags) -> Floats:
    if not outcome.classes:
        return np.zeros(0)
    codes, count = outcome.y[samples].astype(np.int64), len(outcome.classes)
    wrong = np.bincount(codes, sample_errors(outcome, votes)[samples], count)
    sizes = np.bincount(codes, minlength=count)
    return np.where(sizes > 0, wrong / np.maximum(sizes, 1), np.nan)
