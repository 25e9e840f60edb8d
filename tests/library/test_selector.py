import inspect

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import shuffle
from sklearn.utils.estimator_checks import estimator_checks_generator

import rfselect
from tests.methods.examples import assert_same, by_name, planted

pytestmark = pytest.mark.filterwarnings("ignore:No features were selected")

# The array API check needs SciPy in a special mode, and skips without it.
CHECKS = [
    pair for pair in estimator_checks_generator(rfselect.ForestSelector()) if "array_api" not in repr(pair[1])
]


@pytest.mark.parametrize(
    ("estimator", "check"), CHECKS, ids=[getattr(check, "func", check).__name__ for _, check in CHECKS]
)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_keeps_names():
    X, y = planted()
    pipeline = make_pipeline(rfselect.ForestSelector(seed=0), LogisticRegression()).set_output(
        transform="pandas"
    )
    assert cross_val_score(pipeline, X, y, cv=3).mean() > 0.85
    selector = pipeline.fit(X, y)[0]
    assert (
        set(selector.get_feature_names_out())
        == set(rfselect.select(X, y, seed=0).selected)
        >= {"g0", "g1", "g2"}
    )


def test_its_parameters_are_those_of_select():
    of_fit = {"X", "y", "strata", "groups", "covariates"}
    elsewhere = of_fit | {"outcome", "include", "exclude_samples", "where", "kind", "progress"}
    expected = set(inspect.signature(rfselect.select).parameters) - elsewhere
    assert set(rfselect.ForestSelector().get_params()) == expected | {"random_state"}


@pytest.mark.parametrize("index", [pd.RangeIndex(60), pd.Index([f"s{row}" for row in range(60)])])
def test_series_are_matched_by_position_so_a_negative_control_is_one(index):
    X, y = planted(variables=40)
    X, batch = X.set_axis(index), np.arange(60) // 20
    y, batch = (shuffle(pd.Series(values, index), random_state=0) for values in (y, batch))
    of_series = rfselect.ForestSelector(seed=0).fit(X, y, strata=batch)
    of_arrays = rfselect.ForestSelector(seed=0).fit(X, y.to_numpy(), strata=batch.to_numpy())
    assert_same(of_series.result_, of_arrays.result_)
    assert not of_series.get_support()[:3].any()


def test_permutation_tests_and_cross_validation_take_frames_with_ids():
    X, y = planted(variables=20)
    X = X.set_axis([f"s{row}" for row in X.index])
    selector = rfselect.ForestSelector({"name": "vita", "adjust": "none", "alpha": 0.5}, seed=0)
    pipeline = make_pipeline(selector.set_params(forest={"trees": 200}), LogisticRegression())
    score, permuted, _ = permutation_test_score(pipeline, X, pd.Series(y, X.index), cv=2, n_permutations=3)
    assert score > 0.85 > permuted.max()
    elsewhere = pd.Series(y, [f"other{row}" for row in range(60)])
    assert cross_val_score(pipeline, X, elsewhere, cv=2).mean() == score


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_input_gives_the_dense_answer_and_stays_sparse(form):
    X, y = planted(variables=40)
    dense = np.maximum(X.to_numpy(), 0)
    selector = rfselect.ForestSelector(seed=0).fit(form(dense), y)
    assert_same(selector.result_, rfselect.select(dense, y, seed=0))
    np.testing.assert_array_equal(selector.transform(form(dense)).toarray(), dense[:, selector.get_support()])
    assert selector.get_support()[:3].all()


def test_the_mask_skips_columns_named_as_strata_or_groups():
    X, y = planted(variables=40)
    X.insert(0, "batch", np.arange(60) // 20)
    X.insert(2, "subject", np.arange(60) // 2)
    selector = rfselect.ForestSelector(seed=0).fit(X, y, strata="batch", groups="subject")
    assert set(selector.get_feature_names_out()) == set(selector.result_.selected) >= {"g0", "g1", "g2"}
    importances = pd.Series(selector.feature_importances_, X.columns)
    assert importances.to_dict() == {"batch": 0, "subject": 0, **by_name(selector.result_).importance}
