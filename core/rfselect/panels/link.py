"""From scores to probabilities, amounts or log hazard ratios."""

from dataclasses import dataclass

import numpy as np
from pydantic import with_config

from rfselect.arrays import Floats
from rfselect.panels.cohort import class_shares
from rfselect.panels.linear import risk_sets, softmax
from rfselect.panels.stored import STRICT, Numbers
from rfselect.problem.outcome import Outcome

_SLOPES = np.geomspace(0.05, 5, 41)


@with_config(STRICT)
@dataclass(frozen=True, eq=False)
class Link:
    usual: Numbers
    """Each class's log share, the mean outcome, or 0 for survival."""
    slope: float
    """Variables that were chosen for their fit flatter it. This shrinks the scores as far as that takes."""

    def predictions(self, scores: Floats) -> Floats:
        """A row per sample: the classes' probabilities, or one number."""
        linear = self.usual + self.slope * scores
        return softmax(linear) if len(self.usual) > 1 else linear


def link_for(outcome: Outcome, slope: float = 1.0) -> Link:
    if outcome.classes:
        return Link(np.log(class_shares(outcome)), slope)
    return Link(np.array([outcome.y.mean() if outcome.task == "regression" else 0.0]), slope)


def calibrated(outcome: Outcome, held_out_scores: Floats) -> Link:
    """With the slope that is likeliest for scores of samples that their models never saw."""
    usual, losses = link_for(outcome).usual, []
    order, last = risk_sets(outcome)
    # In pieces, since all slopes at once would take 41 times the memory of the scores.
    for slopes in np.array_split(_SLOPES, min(len(_SLOPES), 1 + held_out_scores.size // 20_000)):
        linear = usual + slopes[:, None, None] * held_out_scores
        if outcome.classes:
            right = softmax(linear)[:, np.arange(len(outcome.y)), outcome.y.astype(np.int64)]
            losses.append(-np.log(np.maximum(right, 1e-300)).sum(axis=1))
        elif outcome.task == "regression":
            squares = ((linear[..., 0] - outcome.y) ** 2).sum(axis=1)
            losses.append(len(outcome.y) / 2 * np.log(np.maximum(squares, 1e-300)))
        else:
            scores = linear[:, order, 0]
            losses.append((np.logaddexp.accumulate(scores, axis=1)[:, last] - scores) @ outcome.event[order])
    # A weak prior keeps the slope finite where the classes are separated.
    return Link(usual, float(_SLOPES[np.argmin(np.concatenate(losses) + (_SLOPES - 1) ** 2 / 2)]))
