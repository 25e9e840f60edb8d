"""The parts of the argument that the p-values are valid, each against a plain calculation."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.calibration.scoring import quietly
from rfselect.looks import permutations, survey
from rfselect.looks.interaction import exact_p_value
from rfselect.looks.moderation import fit_prior
from rfselect.looks.units import Units
from rfselect.problem.outcome import Outcome
from tests.methods.examples import assert_same, planted


def units_for(labels, block_starts=None):
    count = len(labels)
    outcome = Outcome("classification", np.array(labels, float), np.zeros(count, bool), ["a", "b", "c"])
    return Units(np.arange(count), np.arange(count + 1), np.array(block_starts or [0, count]), outcome)


@pytest.mark.parametrize(
    ("cases", "controls", "draw"),
    [
        (3, 3, "normal"),
        (10, 10, "normal"),
        (4, 30, "lognormal"),
        (25, 25, "standard_cauchy"),
        (15, 15, "poisson"),
    ],
)
def test_p_values_of_noise_are_at_most_uniform_over_the_whole_range(cases, controls, draw):
    """At each level, the count is within the binomial's 99.9% quantile."""
    X = getattr(np.random.default_rng(11), draw)(size=(cases + controls, 20_000))
    table = quietly(X, np.arange(len(X)) < cases, forest={"trees": 20}, seed=0).table
    for level in (1e-4, 1e-3, 0.01, 0.1, 0.5, 0.9):
        assert (table["p_value"] <= level).sum() <= stats.binom.ppf(0.999, X.shape[1], level)
    assert (table["p_value"] <= 0.1).mean() > 0.07


@pytest.mark.parametrize("trees", [1, 100])
def test_wide_noise_at_a_large_alpha_gives_no_long_list(trees):
    X = np.random.default_rng(12).normal(size=(24, 20_000))
    method = {"name": "calibrated", "alpha": 0.25}
    assert len(quietly(X, np.arange(24) % 2, method=method, forest={"trees": trees}, seed=0).selected) <= 5


def test_a_lone_flag_gets_about_fishers_p_value():
    y, flag = np.arange(16) < 8, np.array([1] * 7 + [0] + [1] * 2 + [0] * 6, float)
    (p_value,) = quietly(flag[:, None], y, seed=0).table["p_value"]
    assert 1 <= p_value / stats.fisher_exact([[7, 1], [2, 6]]).pvalue <= 1.15


def test_a_variable_far_noisier_than_the_rest_is_not_given_their_variance():
    rng = np.random.default_rng(13)
    X = rng.normal(size=(40, 5000))
    X[:, :3] *= 1000
    assert quietly(X, np.arange(40) % 2, seed=0).table["p_value"][:3].min() > 0.001


def test_subjects_with_more_replicates_do_not_differ_for_that():
    """Means of 8 replicates are less spread than single samples, in every variable."""
    subject = np.repeat(np.arange(60), np.where(np.arange(60) < 45, 8, 1))
    X = np.random.default_rng(14).normal(size=(len(subject), 500))
    table = quietly(X, subject < 45, groups=subject, seed=0).table
    assert (table["p_value"] <= 0.01).sum() <= stats.binom.ppf(0.999, 500, 0.01)


def test_the_prior_recovers_the_variances_distribution():
    rng = np.random.default_rng(15)
    variances = 6 * 0.3 / rng.chisquare(6, 20_000)
    prior = fit_prior(variances * rng.chisquare(4, 20_000), rng.normal(size=20_000), 4)
    assert prior.freedom == pytest.approx(6, rel=0.1)
    assert prior.squares / prior.freedom == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize(
    ("labels", "blocks", "expected"),
    [
        ([0, 0, 0, 1, 1, 1], None, 1 / 10),
        ([0, 0, 1, 1, 1], None, 1 / 10),
        ([0, 1] * 4, [0, 2, 4, 6, 8], 1 / 8),
        ([0, 0, 1, 1, 2, 2], None, 1 / 15),
    ],
)
def test_the_least_p_value_counts_the_labellings(labels, blocks, expected):
    assert units_for(labels, blocks).least_p_value == pytest.approx(expected)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 7), min_size=6, max_size=11))
def test_the_exact_test_of_a_pair_agrees_with_enumeration(cells):
    cases, first, second = (np.array(cells) >> shift & 1 for shift in (2, 1, 0))
    counts = []
    for ones in combinations(range(len(cells)), second.sum()):
        other = np.isin(np.arange(len(cells)), ones)
        if other @ cases == second @ cases and other @ first == second @ first:
            counts.append(other @ (cases * first))
    observed = second @ (cases * first)
    expected = min(1, 2 * min(np.mean(np.array(counts) <= observed), np.mean(np.array(counts) >= observed)))
    assert exact_p_value(np.array([first, second]), cases > 0, units_for(cases)) == pytest.approx(expected)


def test_no_result_depends_on_how_the_work_is_cut(monkeypatch):
    X, y = planted(60, 300, 20, shift=1)
    whole = quietly(X, y, seed=0)
    monkeypatch.setattr(survey, "_CELLS_AT_ONCE", 1000)
    monkeypatch.setattr(permutations, "_PRODUCTS_AT_ONCE", 1)
    cut = quietly(X, y, seed=0)
    assert np.array_equal(whole.table["p_value"], cut.table["p_value"])
    assert_same(cut, quietly(X, y, seed=0))
