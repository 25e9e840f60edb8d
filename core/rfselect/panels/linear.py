"""A linear score: ridge-penalised logistic, least-squares or Cox regression on a few variables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import with_config

from rfselect.arrays import Flags, Floats, Ints
from rfselect.panels.cohort import Cohort, class_shares
from rfselect.panels.stored import STRICT, Numbers, Positions, require
from rfselect.problem.outcome import Outcome

PENALTY = {"classification": 8.0, "regression": 2.0, "survival": 10.0}
"""On standardised terms. It does not grow with the samples, so it fades as they do."""
_SKEWED = 1.5
_MOST_LEVELS = 20
_MOST_STEPS, _SMALL_STEP = 30, 1e-3


@with_config(STRICT)
@dataclass(frozen=True, eq=False)
class Terms:
    """How variables become numbers to weigh. Each array has an entry per term."""

    variable: Positions
    level: Positions
    """0 for a number. Otherwise the term is 1 in the level whose position is 1 less, and else 0."""
    offset: Numbers
    """Where this is positive, the term is log2(value + offset)."""
    low: Numbers
    high: Numbers
    """A number is first limited to the range that it had in training."""
    mean: Numbers
    """Of the term. It stands in for a missing value."""

    def centred(self, values: Floats) -> Floats:
        """A row per term, from a row per variable."""
        terms = self._unfilled(values)
        terms -= self.mean[:, None]
        terms[np.isnan(terms)] = 0
        return terms

    def _unfilled(self, values: Floats) -> Floats:
        terms, levels, logged = values[self.variable], self.level > 0, self.offset > 0
        np.clip(terms, self.low[:, None], self.high[:, None], out=terms)
        terms[logged] = np.log2(terms[logged] + self.offset[logged, None])
        codes = values[self.variable[levels]]
        terms[levels] = np.where(np.isnan(codes), np.nan, codes + 1 == self.level[levels, None])
        return terms


def terms_of(values: Floats, categorical: Flags) -> tuple[Terms, Floats]:
    """With their centred values. A skewed variable that is never negative, as counts are, is logged."""
    low, high = (np.nan_to_num(extreme.reduce(values, axis=1)) for extreme in (np.fmin, np.fmax))
    offset, candidates = np.zeros(len(values)), np.flatnonzero((low >= 0) & (high > low) & ~categorical)
    own = values[candidates] / high[candidates, None]
    deviations = np.nan_to_num(own - _means(own)[:, None])
    squares = deviations * deviations
    skewed = (squares * deviations).mean(axis=1) > _SKEWED * squares.mean(axis=1) ** 1.5
    candidates = candidates[skewed]
    own = values[candidates]
    graded = ((low[candidates, None] < own) & (own < high[candidates, None])).any(axis=1)
    offset[candidates[graded]] = np.where(own > 0, own, np.inf).min(axis=1)[graded]
    variable, level = [np.flatnonzero(~categorical)], [np.zeros((~categorical).sum(), np.int64)]
    for at in np.flatnonzero(categorical):
        codes, counts = np.unique(values[at][~np.isnan(values[at])], return_counts=True)
        level.append(codes[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]].astype(np.int64) + 1)
        variable.append(np.full(len(level[-1]), at))
    order = np.argsort(np.concatenate(variable), kind="stable")
    owner, mean = np.concatenate(variable)[order], np.zeros(len(order))
    terms = Terms(owner, np.concatenate(level)[order], offset[owner], low[owner], high[owner], mean)
    centred = terms._unfilled(values)
    mean[:] = _means(centred)
    centred -= mean[:, None]
    centred[np.isnan(centred) | (terms.low == terms.high)[:, None]] = 0
    return terms, centred


def _means(values: Floats) -> Floats:
    means: Floats = values.mean(axis=1)
    incomplete = values[np.isnan(means)]
    means[np.isnan(means)] = np.nansum(incomplete, axis=1) / np.maximum(
        1, (incomplete == incomplete).sum(axis=1)
    )
    return means


@with_config(STRICT)
@dataclass(frozen=True, eq=False)
class LinearScore:
    kind: Literal["linear"]
    terms: Terms
    intercepts: Numbers
    """One, or one per class."""
    weights: Numbers
    """Of the centred terms: term after term, as many each as there are intercepts."""

    def check(self, variables: int, classes: int) -> None:
        terms, count = self.terms, len(self.terms.variable)
        require(
            all(len(each) == count for each in vars(terms).values()), "its terms' arrays differ in length"
        )
        require((terms.variable < variables).all(), "a term is unknown")
        require(
            ((terms.low <= terms.high) & ((terms.offset <= 0) | (terms.low >= 0))).all(), "a range is wrong"
        )
        require(len(self.intercepts) == max(1, classes), "it has the wrong number of classes")
        require(len(self.weights) == count * len(self.intercepts), "its weights do not match its terms")

    def scores(self, values: Floats, threads: int = 1) -> Floats:
        """Term by term, since a matrix product rounds a lone sample differently from one in a batch."""
        scores = np.tile(self.intercepts, (values.shape[1], 1))
        weights = self.weights.reshape(-1, len(self.intercepts))
        for term, weight in zip(self.terms.centred(values), weights, strict=True):
            scores += term[:, None] * weight
        return scores


def fit_linear(cohort: Cohort, penalty: float | None = None) -> LinearScore:
    """Its scores are what it adds to the classes' log shares, the mean, or the log hazard."""
    outcome = cohort.outcome
    terms, centred = terms_of(cohort.values, cohort.categorical)
    spread = np.sqrt((centred * centred).mean(axis=1))
    # A level keeps its own scale, so that a rare one is shrunk more.
    spread = np.where(terms.level > 0, 0.5, np.where(spread > 0, spread, np.inf))
    x, weight = (centred / spread[:, None]).T, _sample_weights(cohort)
    penalty = PENALTY[outcome.task] if penalty is None else penalty
    if outcome.task == "survival":
        found = np.vstack([[0.0], cox(x, outcome, weight, penalty)[:, None]])
    else:
        x = np.column_stack([np.ones(cohort.n), x])
        penalties = np.append(1e-3, np.full(len(spread), penalty))
        found = (_logistic if outcome.classes else _least_squares)(x, outcome, weight, penalties)
    return LinearScore("linear", terms, found[0], (found[1:] / spread[:, None]).ravel())


def _sample_weights(cohort: Cohort) -> Floats:
    """Replicates count as one sample between them."""
    units = cohort.design.units
    return 1 / np.bincount(units)[units]


def _least_squares(x: Floats, outcome: Outcome, weight: Floats, penalties: Floats) -> Floats:
    weighted = x.T * weight
    return np.linalg.solve(weighted @ x + np.diag(penalties), weighted @ (outcome.y - outcome.y.mean()))[
        :, None
    ]


def softmax(scores: Floats) -> Floats:
    """Along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def _logistic(x: Floats, outcome: Outcome, weight: Floats, penalties: Floats) -> Floats:
    """Multinomial, with every class penalised alike, so that their order plays no part."""
    width, classes = x.shape[1], len(outcome.classes)
    truth, usual = outcome.y[:, None] == np.arange(classes), np.log(class_shares(outcome))
    ridge, own = np.repeat(2 * penalties, classes), np.arange(classes)

    def derivatives(flat: Floats) -> tuple[float, Floats, Floats]:
        shares = softmax(usual + x @ flat.reshape(width, classes))
        products = (x[:, :, None] * shares[:, None, :]).reshape(len(x), -1)
        weighted = products.T * weight
        curvature = -(weighted @ products).reshape(width, classes, width, classes)
        curvature[:, own, :, own] += (weighted @ x).reshape(width, classes, width).transpose(1, 0, 2)
        loss = -weight @ np.log(np.maximum(shares[truth], 1e-300))
        return loss, ((x.T * weight) @ (shares - truth)).ravel(), curvature.reshape(len(flat), -1)

    return _newton(derivatives, ridge).reshape(width, classes)


def risk_sets(outcome: Outcome) -> tuple[Ints, Ints]:
    """The samples from the latest time to the earliest, and for each the last place still at risk with it."""
    order = np.argsort(-outcome.y, kind="stable")
    return order, np.searchsorted(-outcome.y[order], -outcome.y[order], "right") - 1


def cox(x: Floats, outcome: Outcome, weight: Floats, penalty: float) -> Floats:
    """With Breslow's rule for ties."""
    order, last = risk_sets(outcome)
    x, weight, events = x[order], weight[order], (weight * outcome.event)[order]

    def derivatives(weights: Floats) -> tuple[float, Floats, Floats]:
        scores = x @ weights
        scores = np.maximum(scores - scores.max(), -500)
        risk = weight * np.exp(scores)
        at_risk = np.cumsum(risk)[last]
        means = np.cumsum(x * risk[:, None], axis=0)[last] / at_risk[:, None]
        expected = risk * np.cumsum(np.bincount(last, events / at_risk, len(x))[::-1])[::-1]
        curvature = (x.T * expected) @ x - (means.T * events) @ means
        return events @ (np.log(at_risk) - scores), x.T @ (expected - events), curvature

    return _newton(derivatives, np.full(x.shape[1], penalty))


def _newton(derivatives: Callable[[Floats], tuple[float, Floats, Floats]], ridge: Floats) -> Floats:
    """Minimise a convex loss plus its ridge penalty. A step that does harm is halved."""
    best: Floats = np.zeros(len(ridge))
    step: Floats = np.zeros(len(ridge))
    least = np.inf
    for _ in range(_MOST_STEPS):
        trial = best + step
        loss, slope, curvature = derivatives(trial)
        loss += float(ridge @ trial**2) / 2
        if loss > least:
            step /= 2
            continue
        best, least = trial, loss
        step[:] = -np.linalg.solve(curvature + np.diag(ridge), slope + ridge * trial)
        if np.abs(step).max(initial=0) < _SMALL_STEP:
            return best + step
    return best
