import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

import rfselect
from tests.methods.examples import planted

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
