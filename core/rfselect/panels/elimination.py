"""Choosing variables whose effects may interact: recursive elimination by a forest's importance."""

from dataclasses import replace

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import centred_midranks
from rfselect.panels.additive import ALIKE
from rfselect.panels.cohort import Cohort
from rfselect.panels.growing import Nursery
from rfselect.panels.pairs import paired
from rfselect.panels.schedule import following_count, ranking_forest
from rfselect.parts import Control
from rfselect.problem.adjustment import adjusted, less_block_medians

_MOST_COMPARED = 200


class Elimination:
    def __init__(self, cohort: Cohort, covariates: Cohort, seed: int, control: Control) -> None:
        """The covariates are in every forest, so that a variable earns little by standing in for them."""
        design, values, outcome = cohort.design, cohort.values, cohort.outcome
        if design.adjusts:
            values = np.where(
                cohort.categorical[:, None], values, adjusted(values, design, seed, 0, dense_ranks)
            )
            if outcome.task == "regression":
                outcome = replace(outcome, y=less_block_medians(outcome.y, design.blocks))
        self._cohort = replace(cohort, values=values, outcome=outcome)
        self._nursery = Nursery(self._cohort.beside(covariates), control)
        self._covariates, self._seed = cohort.p + np.arange(covariates.p), seed
        self._paired = paired(self._cohort, control)

    def choose(self, size: int, training: Flags, smallest: int) -> Ints:
        """Up to `size` variables, the last to be eliminated first. Elimination stops at `smallest`."""
        left, dropped, compared = np.arange(self._cohort.p), np.empty(0, np.int64), False
        while True:
            forest = ranking_forest(self._cohort.outcome.task, self._cohort.n, len(left))
            seed = self._seed + len(left)
            gains = self._nursery.importances(forest, np.append(left, self._covariates), training, seed)
            gains = gains[: len(left)]
            count = following_count(len(left), size)
            # A forest credits a pure interaction too little, so the pairs that were found go last.
            gains[np.isin(left, self._paired[: count // 2 * 2])] = np.inf
            left = left[np.argsort(-gains, kind="stable")]
            if count <= _MOST_COMPARED and not compared:
                left, compared = self._distinct(left[:_MOST_COMPARED], training), True
            left, dropped = left[:count], np.append(left[count:], dropped)
            if count <= smallest:
                return np.append(left, dropped)[:size]

    def _distinct(self, ranked: Ints, training: Flags) -> Ints:
        """Without those that nearly copy a better one."""
        scores = unit_ranks(self._cohort.values[ranked][:, training])
        close = np.abs(scores @ scores.T) > ALIKE
        distinct: Ints = ranked[~np.tril(close, -1).any(axis=1)]
        return distinct


def unit_ranks(values: Floats) -> Floats:
    """Centred midranks of length 1, whose products are Spearman's correlations. A missing value is 0."""
    ranks = centred_midranks(dense_ranks(values))
    scores: Floats = ranks / np.maximum(np.linalg.norm(ranks, axis=1), 1e-9)[:, None]
    return scores
