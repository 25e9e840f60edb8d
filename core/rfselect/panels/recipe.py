"""Fitting a panel: all that learns from the data, so that a fold of the cross-validation is one call.

Forward selection and forest elimination each put the variables in an order. An inner cross-validation, which
repeats that, then chooses the order, the model, the size and the calibration.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.panels.additive import Forward
from rfselect.panels.cohort import Cohort
from rfselect.panels.elimination import Elimination
from rfselect.panels.growing import Nursery
from rfselect.panels.linear import LinearScore, fit_linear, terms_of
from rfselect.panels.link import Link, calibrated, link_for
from rfselect.panels.metrics import Measured, measure
from rfselect.panels.schedule import inner_folds, sizes_for, trial_forest
from rfselect.panels.specs import ModelKind, Panel
from rfselect.panels.trees import KeptForest
from rfselect.parts import Control
from rfselect.problem.resampling import folds
from rfselect.spec import Forest

Scorer = LinearScore | KeptForest
Search = Literal["forward", "elimination"]

COVARIATE_PENALTY = 1.0
_LEAD_IN_ERRORS = 0.5
"""How many standard errors a route must lead a plainer one by."""


class Route(NamedTuple):
    search: Search
    model: ModelKind
    penalty: float = 0.0
    """Of forward selection."""


_LINEAR = [Route("forward", "linear", penalty) for penalty in (500, 50, 5)]
_ROUTES = {
    "auto": [*_LINEAR, Route("elimination", "forest")],
    "linear": _LINEAR,
    "forest": [Route("forward", "forest", 200), Route("elimination", "forest")],
}
"""The plainest first."""


@dataclass(frozen=True, eq=False)
class Fit:
    route: Route
    order: Ints
    """Its first k variables are the panel of size k."""
    size: int
    scorer: Scorer
    link: Link
    held_out: Floats
    """Each sample's score from the inner fold that left it out."""

    @property
    def members(self) -> Ints:
        return self.order[: self.size]


def fit_scorer(cohort: Cohort, kind: ModelKind, forest: Forest, seed: int, control: Control) -> Scorer:
    """On all of the cohort's variables."""
    if kind == "linear":
        return fit_linear(cohort)
    return Nursery(cohort, control).kept(forest, np.arange(cohort.p), seed)


def score_rows(scores: Floats) -> Floats:
    """Scores as variables: with classes, each against the first."""
    return (scores[:, 1:] - scores[:, :1] if scores.shape[1] > 1 else scores).T


def with_scores(covariates: Cohort, scores: Floats) -> Cohort:
    rows = score_rows(scores)
    return covariates.beside(replace(covariates, values=rows, categorical=np.zeros(len(rows), bool)))


class Recipe:
    def __init__(self, cohort: Cohort, covariates: Cohort, spec: Panel, seed: int, control: Control) -> None:
        self._cohort, self._covariates, self._spec = cohort, covariates, spec
        self._seed, self._control = seed, control
        self._sizes = sizes_for(spec.size, cohort.p)
        count = min(inner_folds(cohort.design.n_subjects), cohort.design.n_subjects)
        self._folds = folds(cohort.outcome, cohort.design, count, np.random.default_rng(seed))

    def fit(self) -> Fit:
        spec, cohort = self._spec, self._cohort
        sizes = self._sizes if spec.size == "auto" else self._sizes[-1:]
        routes = _ROUTES[spec.model]
        scores = self._held_out(routes, sizes)
        measures = [[self._measure(each) for each in own] for own in scores]
        peaks = [max(own, key=lambda each: each.value) for own in measures]
        best = int(np.argmax([_lead(peak, peaks[0], _LEAD_IN_ERRORS) for peak in peaks]))
        at = next(at for at, each in enumerate(measures[best]) if _lead(peaks[best], each, 1.0) <= 0)
        (order,) = self._orders([routes[best]], np.ones(cohort.n, bool), 1)
        size = min(sizes[at], len(order))
        scorer = fit_scorer(
            cohort.only(order[:size]), routes[best].model, spec.forest, self._seed, self._control
        )
        held_out = scores[best][at]
        return Fit(routes[best], order, size, scorer, calibrated(cohort.outcome, held_out), held_out)

    @cached_property
    def _forward(self) -> Forward:
        return Forward(self._cohort, terms_of(self._covariates.values, self._covariates.categorical)[1])

    @cached_property
    def _elimination(self) -> Elimination:
        return Elimination(self._cohort, self._covariates, self._seed, self._control)

    def _orders(self, routes: list[Route], training: Flags, smallest: int) -> list[Ints]:
        """Those of forward selection come first."""
        self._control.on_progress(0.0)
        size, penalties = self._sizes[-1], [each.penalty for each in routes if each.search == "forward"]
        orders = self._forward.choose(size, training, penalties) if penalties else []
        return orders + [self._elimination.choose(size, training, smallest) for _ in routes[len(orders) :]]

    def _held_out(self, routes: list[Route], sizes: list[int]) -> Floats:
        """Scores by route, size, sample and class."""
        cohort, forest = self._cohort, trial_forest(self._spec.forest)
        scores = np.zeros((len(routes), len(sizes), cohort.n, max(1, len(cohort.outcome.classes))))
        for fold in range(self._folds.max() + 1):
            training = self._folds != fold
            orders = self._orders(routes, training, sizes[0])
            used = np.unique(np.concatenate(orders))
            seen, unseen = cohort.only(used).of(np.flatnonzero(training)), cohort.values[used][:, ~training]
            for own, route, order in zip(scores, routes, orders, strict=True):
                for at, size in enumerate(sizes):
                    first = np.searchsorted(used, order[:size])
                    scorer = fit_scorer(
                        seen.only(first), route.model, forest, self._seed + fold, self._control
                    )
                    own[at, ~training] = scorer.scores(unseen[first])
        return scores

    def _measure(self, scores: Floats) -> Measured:
        """With covariates, what counts is how well a panel does beside them."""
        outcome, design = self._cohort.outcome, self._cohort.design
        link = calibrated(outcome, scores) if outcome.task == "regression" else link_for(outcome)
        if self._covariates.p:
            both = with_scores(self._covariates, scores)
            link, scores = link_for(outcome), fit_linear(both, COVARIATE_PENALTY).scores(both.values)
        return measure(outcome, link.predictions(scores), design.subjects, design.strata, self._folds)


def _lead(first: Measured, second: Measured, errors: float) -> float:
    """Less so many standard errors, and 0 where no samples could be compared."""
    lead = first.less(second)
    return float(np.nan_to_num(lead.value - errors * lead.variance**0.5))
