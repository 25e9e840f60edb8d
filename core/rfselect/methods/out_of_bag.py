"""How well a forest predicts the samples that its trees did not draw."""

import numpy as np

from rfselect.arrays import Floats
from rfselect.forest.importance.losses import discordance
from rfselect.problem.outcome import Outcome
from rfselect.result import SelectionSummary

MEASURES = {
    "classification": "misclassification",
    "regression": "mean_squared_error",
    "survival": "1 - c_index",
}


def sample_errors(outcome: Outcome, votes: Floats) -> Floats:
    """For classes and regression, and NaN where no tree voted. A tied vote counts as a fair draw would."""
    if outcome.task == "regression":
        return (_mean_votes(votes) - outcome.y) ** 2
    winners = votes == votes.max(axis=1, keepdims=True)
    right = winners[np.arange(len(votes)), outcome.y.astype(np.int64)] / winners.sum(axis=1)
    return np.where(votes.any(axis=1), 1 - right, np.nan)


def error_of(outcome: Outcome, votes: Floats) -> float | None:
    """None where no sample, or no comparable pair, was ever out of bag."""
    if outcome.task != "survival":
        return _known_mean(sample_errors(outcome, votes))
    seen = votes[:, 1] > 0
    error = discordance(outcome.y[seen], outcome.event[seen].view(np.uint8), _mean_votes(votes)[seen])
    return None if np.isnan(error) else error


def error_summary(outcome: Outcome, votes: Floats) -> SelectionSummary:
    error = error_of(outcome, votes)
    summary = SelectionSummary(
        oob_error=error, oob_error_measure=MEASURES[outcome.task], oob_samples=int(votes.any(axis=1).sum())
    )
    if outcome.task == "classification":
        errors = sample_errors(outcome, votes)
        summary["oob_error_by_class"] = {
            label: _known_mean(errors[outcome.y == code]) for code, label in enumerate(outcome.classes)
        }
    elif outcome.task == "regression":
        summary["oob_r_squared"] = None if error is None else 1 - error / float(outcome.y.var(ddof=1))
    else:
        summary["oob_c_index"] = None if error is None else 1 - error
    return summary


def _mean_votes(votes: Floats) -> Floats:
    return votes[:, 0] / np.where(votes[:, 1] > 0, votes[:, 1], np.nan)


def _known_mean(values: Floats) -> float | None:
    return None if np.isnan(values).all() else float(np.nanmean(values))
