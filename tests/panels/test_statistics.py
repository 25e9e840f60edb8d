"""The metrics, the linear fits and the folds, against their definitions and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score

from rfselect.panels.cohort import Cohort
from rfselect.panels.intervals import performance
from rfselect.panels.linear import cox, fit_linear
from rfselect.panels.link import link_for
from rfselect.panels.metrics import measure
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.problem.resampling import folds
from tests.forest.oracle import discordance

N = 60
EACH, SAME = np.arange(N), np.zeros(N, np.int64)
seeded = settings(derandomize=True, deadline=None, max_examples=25)


def classes(codes):
    return Outcome("classification", 1.0 * codes, SAME > 0, [str(code) for code in range(codes.max() + 1)])


@seeded
@given(st.integers(0, 10**6))
def test_the_metrics_are_the_usual_ones(seed):
    rng = np.random.default_rng(seed)
    shares, codes = rng.multinomial(6, [1 / 3] * 3, N) / 6, rng.permutation(N) % 3
    value = measure(classes(codes), shares, EACH, SAME, SAME).value
    assert value == pytest.approx(roc_auc_score(codes, shares, multi_class="ovr"))
    y, event, risk = rng.integers(9, size=N) * 1.0, rng.random(N) < 0.6, shares[:, :1]
    value = measure(Outcome("survival", y, event), risk, EACH, SAME, SAME).value
    assert value == pytest.approx(1 - discordance(y, event, risk[:, 0]))
    value = measure(Outcome("regression", y, event), risk, EACH, SAME, SAME).value
    assert value == pytest.approx(r2_score(y, risk[:, 0]))


def test_the_variance_of_the_auc_is_delongs():
    scores, cases = np.random.default_rng(0).normal(size=N) + EACH % 2, EACH % 2 == 1
    right = scores[cases][:, None] > scores[~cases]
    delong = right.mean(axis=1).var(ddof=1) / 30 + right.mean(axis=0).var(ddof=1) / 30
    found = measure(classes(EACH % 2), np.c_[-scores, scores], EACH, SAME, SAME)
    assert found.variance == pytest.approx(delong, rel=0.02)


def test_a_perfect_score_in_few_samples_leaves_room_for_doubt():
    """30 matched pairs are all in the right order once in 40 times when the true AUC is 0.884."""
    design = Design(EACH, EACH, EACH // 2, EACH // 2, False, np.empty((0, N)))
    found = performance(1.0, 0.0, classes(EACH % 2), design)
    assert (found["low"], found["high"]) == (pytest.approx(0.884, abs=0.01), 1)


def test_telling_strata_or_folds_apart_earns_nothing():
    blocks = EACH // 30
    codes = np.where(EACH % 5 == 0, 1 - blocks, blocks)
    scores = np.c_[-blocks, blocks] * 1.0
    assert measure(classes(codes), scores, EACH, SAME, SAME).value == pytest.approx(0.8)
    assert measure(classes(codes), scores, EACH, blocks, SAME).value == 0.5
    assert measure(classes(codes), scores, EACH, SAME, blocks).value == 0.5


def test_the_linear_scores_are_ridge_regressions():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(N, 4))
    X, design = (X - X.mean(axis=0)) / X.std(axis=0), Design(EACH, EACH, SAME, SAME, False, np.empty((0, N)))

    def predicted(outcome):
        score = fit_linear(Cohort(X.T, np.zeros(4, bool), outcome, design), 2.0)
        return link_for(outcome).predictions(score.scores(X.T))

    y = X[:, 0] + rng.normal(size=N)
    expected = Ridge(2).fit(X, y).predict(X)
    np.testing.assert_allclose(predicted(Outcome("regression", y, SAME > 0))[:, 0], expected, atol=1e-4)
    for codes, inverse in ((1 * (y > 0.5), 1 / 2), (np.digitize(y, [-1, 0.5]), 1 / 4)):
        expected = LogisticRegression(C=inverse, tol=1e-8).fit(X, codes).predict_proba(X)
        np.testing.assert_allclose(predicted(classes(codes)), expected, atol=1e-3)

    time, event = np.round(np.exp(-y), 1), rng.random(N) < 0.7

    def loss(weights):
        at_risk = (time[:, None] <= time) @ np.exp(X @ weights)
        return event @ (np.log(at_risk) - X @ weights) + weights @ weights

    found = cox(X, Outcome("survival", time, event), np.ones(N), 2.0)
    np.testing.assert_allclose(found, optimize.minimize(loss, np.zeros(4)).x, atol=1e-3)


@seeded
@given(st.integers(0, 10**6), st.integers(2, 5))
def test_folds_keep_subjects_whole_and_classes_even(seed, count):
    rng = np.random.default_rng(seed)
    subjects = rng.permutation(np.append(np.arange(20), rng.integers(20, size=N - 20)))
    fold = folds(
        classes(1 * (subjects < 7)),
        Design(subjects, subjects, SAME, SAME, False, np.empty((0, N))),
        count,
        rng,
    )
    assert len(set(zip(subjects, fold, strict=True))) == 20
    cases = np.bincount(fold[np.unique(subjects, return_index=True)[1][:7]], minlength=count)
    assert np.ptp(cases) <= 1


def test_matched_sets_stay_in_one_fold():
    fold = folds(
        classes(EACH % 2),
        Design(EACH, EACH, EACH // 2, EACH // 2, False, np.empty((0, N))),
        10,
        np.random.default_rng(0),
    )
    assert (fold[::2] == fold[1::2]).all()
    assert np.bincount(fold).tolist() == [6] * 10
