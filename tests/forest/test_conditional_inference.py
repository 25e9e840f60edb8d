import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rfselect.forest.growing import association
from rfselect.forest.importance.conditioning import log_p_values_against, new_testing
from rfselect.forest.runtime.compiling import entry_point
from rfselect.forest.runtime.records import CATEGORICAL, LEAF
from tests.forest import oracle
from tests.forest.grown import grow, random_data


def oracle_test(x, x_is_category, y, y_is_category, weights):
    known = ~np.isnan(x) & ~np.isnan(y)
    if len(np.unique(x[known])) < 2 or len(np.unique(y[known])) < 2:
        return 0.0, 0, 0.0
    g, h = oracle.coded(x[known], x_is_category), oracle.coded(y[known], y_is_category)
    return oracle.quadratic_test(g - g.mean(axis=0), h - h.mean(axis=0), weights[known])


@given(seed=st.integers(0, 2**32), levels=st.integers(2, 6), missing=st.sampled_from([0, 0.3]))
def test_the_test_between_columns_of_any_type_equals_the_matrix_formula(seed, levels, missing):
    X, y = random_data(seed, 2, 40, 4, levels, missing)
    grown = grow(X, y, 2, categorical=["x0", "x1"])
    for column in range(4):
        log_p = np.empty(4)
        log_p_values_against(grown.engine.columns, column, np.arange(4), new_testing(40), log_p)
        expected = [
            oracle_test(x, at < 2, grown.X[column], column < 2, np.ones(40))[2]
            for at, x in enumerate(grown.X)
        ]
        assert log_p == pytest.approx(expected, abs=1e-8)


@entry_point
def _log_p_value(statistic, freedom):
    return association.log_p_value(association.Test(statistic, freedom))


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 19, 200])
def test_tiny_p_values_keep_their_order(freedom):
    statistics = [1e-6, 0.5, 10.0, 300.0, 1199.0, 1201.0, 5000.0, 1e6]
    log_p = [_log_p_value(statistic, freedom) for statistic in statistics]
    assert log_p[:6] == pytest.approx(stats.chi2.logsf(statistics[:6], freedom), abs=1e-5)
    assert log_p[-1] < log_p[-2] < log_p[-3]


def two_sample_statistic(h, weights, left):
    return max(oracle.quadratic_test(left[:, None] * 1.0, own[:, None], weights)[0] for own in h.T)


@pytest.mark.parametrize("task", [2, 3, "regression", "survival"])
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), missing=st.sampled_from([0, 0.1]), replace=st.booleans())
def test_cforest_takes_the_smallest_p_value_and_only_then_the_cut(task, seed, missing, replace):
    X, y = random_data(seed, task, 70, 4, 12, missing)
    X[:, 0] = np.arange(70) % 4
    forest = {"kind": "cforest", "mtry_prop": 1, "replace": replace}
    grown = grow(X, y, task, trees=1, forest=forest, categorical=["x0"])
    outcome, categorical = grown.plan.problem.outcome, grown.engine.columns.traits & CATEGORICAL > 0
    for node, rows, weights in grown.in_bag_nodes():
        if node["column"] == LEAF:
            continue
        response, left = outcome.scores[rows], grown.left_of(node, rows)
        assert weights.sum() >= 20
        assert min(weights[left].sum(), weights[~left].sum()) >= 7
        log_p = [
            oracle_test(x[rows], is_category, response, bool(outcome.classes), weights)[2]
            for x, is_category in zip(grown.X, categorical, strict=True)
        ]
        options = [
            [
                side
                for side in oracle.partitions(x[rows], is_category)
                if 7 <= weights[side].sum() <= weights.sum() - 7
            ]
            for x, is_category in zip(grown.X, categorical, strict=True)
        ]
        first, second = np.argsort(log_p)[:2]
        if log_p[node["column"]] > log_p[first] + 1e-9:
            assert log_p[node["column"]] == pytest.approx(log_p[second])
            assert categorical[first] or not options[first]
        if not categorical[node["column"]]:
            h = oracle.coded(response - response.mean(), bool(outcome.classes))
            best = max(two_sample_statistic(h, weights, side) for side in options[node["column"]])
            assert two_sample_statistic(h, weights, left) == pytest.approx(best, rel=1e-4)
