"""Predicting samples that neither a selection nor the forest on its variables has seen."""

import numpy as np

from rfselect.data.dataset import Flags, Floats, Ints
from rfselect.forest.engine import Engine
from rfselect.forest.grower import Grower, bagging_for
from rfselect.forest.records import Columns
from rfselect.forest.request import Request
from rfselect.methods.prediction import error_of, sample_errors
from rfselect.parts import Control
from rfselect.problem.outcome import Outcome


class HoldoutEngine(Engine):
    """Trees draw only training subjects, so the others are out of bag in every tree."""

    _subjects: Ints

    def votes(self, request: Request, training: Flags, control: Control) -> Floats:
        self._subjects = np.unique(self.problem.design.subjects[training])
        return self.sums(request, range(request.trees), control)["votes"]

    def growers(self, request: Request, columns: Columns) -> list[Grower]:
        bagging = bagging_for(self.forest, self.problem, self._subjects)
        return [
            Grower(self.forest, self.problem, columns, bagging, usual.limits.mtry, usual.seed)
            for usual in super().growers(request, columns)
        ]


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


def errors_by_class(outcome: Outcome, votes: Floats, samples: Flags) -> Floats:
    if not outcome.classes:
        return np.zeros(0)
    codes, count = outcome.y[samples].astype(np.int64), len(outcome.classes)
    wrong = np.bincount(codes, sample_errors(outcome, votes)[samples], count)
    sizes = np.bincount(codes, minlength=count)
    return np.where(sizes > 0, wrong / np.maximum(sizes, 1), np.nan)
