"""A quick cut of the calibration benchmark, and the designs that the default method must honour."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import rfselect
from benchmarks.calibration import designs
from benchmarks.calibration.grid import Row
from benchmarks.calibration.scoring import score
from rfselect.studies.scoring import mean_and_error
from tests.methods.examples import by_name, planted

QUICK = {
    "two classes": partial(designs.shifted, shift=0.9, variables=100),
    "10 cases against 190": partial(designs.shifted, shift=1.45, cases=10, controls=190, variables=100),
    "10 v 10, wide": Row(10, 10, variables=5000, true=0.15, shift=3),
    "3 v 3": Row(3, 3, true=0.04, shift=4),
    "10 variables": designs.DESIGNS["10 variables"],
    "regression": partial(designs.regression, variables=100),
    "survival": partial(designs.survival, variables=50),
    "four classes": partial(designs.four_classes, variables=100),
    "mixed columns": partial(designs.mixed, each=30),
    "clinical": partial(designs.clinical, genes=300),
    "batches": partial(designs.batches, variables=150),
    "repeated samples": partial(designs.repeated, variables=100),
    "pairs": partial(designs.pairs, variables=100),
}


def scores(name, strength, count):
    cases = (QUICK[name](np.random.default_rng([7, strength, seed]), strength) for seed in range(count))
    return pd.DataFrame([score(case, seed) for seed, case in enumerate(cases)])


@pytest.mark.parametrize("name", QUICK)
def test_the_false_discovery_rate_holds_and_markers_are_found(name):
    found = scores(name, 1, 12)
    fdr, error = mean_and_error(found.fdr)
    assert fdr <= 0.05 + 2 * error
    assert found.sensitivity.mean() >= 0.7
    assert (found.filter(like="batch-only").filter(like="selected").sum() <= 1).all()


def test_noise_rarely_gives_a_selection():
    """Of 130 sets at a rate of 5%, more than 13 would come up about once in a hundred runs."""
    assert sum(scores(name, 0, 10).fdr.sum() for name in QUICK) <= 13


@pytest.mark.parametrize("variables", [1, 10, 1000])
@pytest.mark.parametrize("alpha", [0.05, 0.01])
def test_a_lone_marker_is_found_with_a_p_value_above_zero(variables, alpha):
    result = rfselect.select(
        *planted(100, variables, 1), method={"name": "calibrated", "alpha": alpha}, seed=0
    )
    assert result.selected[0] == "g0"
    assert 0 < result.variables.p_value[0] < alpha / variables / 5
    assert result.variables.q_value.between(0, 1, inclusive="right").all()


def test_a_column_that_separates_the_classes_is_selected_among_noise():
    assert rfselect.select(*planted(60, 1001, 1, shift=20), seed=0).selected[0] == "g0"


def test_an_effect_with_no_trend_is_found():
    X = np.random.default_rng(0).normal(size=(200, 100))
    assert rfselect.select(X, np.abs(X[:, 0]) > 0.7, seed=0).selected[0] == "x0"


def test_madelons_variables_are_found(public_data):
    table = pd.read_csv(public_data / "madelon.csv.gz", index_col=0)
    selected = set(rfselect.select(table, outcome="class", seed=0).selected)
    correlations = table.drop(columns="class").corr().abs()
    relevant = set(correlations.index[(correlations > 0.5).sum() > 1])
    assert len(relevant) == 20
    assert len(selected & relevant) >= 19
    assert len(selected - relevant) <= 2


@pytest.mark.parametrize("method", ["calibrated", "vita", "boruta"])
def test_strata_keep_a_gene_that_follows_only_the_batch_out(method):
    X, y = planted(100, 300, markers=1)
    batch = (y == "case") ^ (np.arange(100) % 5 == 0)
    X["g1"] += 3 * batch
    options = {"method": method, "forest": {"trees": 1000}, "seed": 0}
    assert {"g0", "g1"} <= set(rfselect.select(X, y, **options).selected)
    assert {"g0", "g1"} & set(rfselect.select(X, y, strata=batch, **options).selected) == {"g0"}


def test_near_identical_samples_of_a_subject_are_not_taken_for_evidence():
    subject, errors, selections = np.repeat(np.arange(20), 5), [], 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(20, 200))[subject] + rng.normal(0, 0.05, (100, 200))
        result = rfselect.select(X, subject % 2, groups=subject, oob_error=True, seed=seed)
        errors.append(result.summary["oob_error"])
        selections += bool(result.selected)
    assert np.mean(errors) > 0.45
    assert selections <= 3
    assert len(rfselect.select(X, subject % 2, seed=0).selected) > 20


def test_balance_keeps_rare_cases_out_of_bag_and_their_markers_positive():
    case = designs.shifted(np.random.default_rng(0), 1, shift=2, cases=10, controls=190, variables=100)
    balanced, plain = (
        rfselect.select(
            case.X, case.y, method="ranking", importance="permutation", forest={"balance": on}, seed=0
        )
        for on in (True, False)
    )
    assert balanced.summary["oob_samples"] == 200
    assert (balanced.table["importance"][case.true] > 0).all()
    assert balanced.summary["oob_error_by_class"]["True"] < plain.summary["oob_error_by_class"]["True"]


def test_ordered_levels_are_used_in_their_order():
    X, y = planted(variables=5, markers=1)
    stage = pd.qcut(X.g0, 3, labels=["low", "mid", "high"])
    numbers = by_name(rfselect.select(X.assign(g0=stage.cat.codes), y, seed=0))
    numbers.loc["g0", numbers.filter(regex="^(median|difference)").columns] = np.nan  # labels have neither
    assert by_name(rfselect.select(X.assign(g0=stage), y, seed=0)).equals(numbers)
    as_text = rfselect.select(
        X.assign(g0=stage.astype(str)), y, ordered={"g0": ["low", "mid", "high"]}, seed=0
    )
    assert by_name(as_text).equals(numbers)
