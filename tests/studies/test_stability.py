import numpy as np
import pandas as pd
import pytest

import rfselect
from rfselect.arguments import with_data
from rfselect.jobs import plan_job
from rfselect.studies import trials
from rfselect.studies.specs import Stability
from tests.studies.examples import QUICK, findings, marked, run_as_workers_do

CALIBRATED = QUICK | {"method": "calibrated", "forest": {"trees": 50}}


def planned(X, y, **fields):
    dataset, fields = with_data(X, y, {"seed": 1} | fields)
    return plan_job(dataset, Stability(**fields))


def test_on_noise_the_honest_error_is_chance_and_the_result_says_which_to_believe():
    """One noise matrix can look predictable by luck, so the errors are averaged over four."""
    results = [
        rfselect.stability(
            np.random.default_rng(seed).normal(size=(40, 2000)),
            np.arange(40) % 2,
            method={"name": "backward_elimination", "refit_trees": 100},
            forest={"trees": 1000},
            resamples=10,
            seed=seed,
            threads=1,
        )
        for seed in range(4)
    ]
    assert np.mean([result.holdout_error for result in results]) == pytest.approx(0.5, abs=0.12)
    assert np.mean([result.summary["biased_oob_error"] for result in results]) < 0.2
    for result in results:
        assert result.summary["chance_error"] == 0.5
        assert f"Believe the holdout error, {result.holdout_error:.3g}" in result.warnings[-1].detail


def test_markers_are_frequent_and_the_selection_is_the_ordinary_one():
    X, y = marked(shift=3)
    X.insert(1, "constant", 1.0)
    result = rfselect.stability(X, y, **CALIBRATED, resamples=6)
    frequency = result.variables.set_index("name")["frequency"]
    assert frequency[["v0", "v1", "v2"]].tolist() == [1, 1, 1]
    assert np.isnan(frequency["constant"])
    assert frequency.sum() == pytest.approx(result.summary["mean_selected"])
    assert result.jaccard > 0.6
    assert result.summary["holdout_auc"] > 0.95
    assert result.holdout_error < 0.1 < result.summary["chance_error"] == pytest.approx(1 / 3)
    ordinary = rfselect.select(X, y, **CALIBRATED)
    assert result.selected == ordinary.selected
    pd.testing.assert_frame_equal(result.variables.drop(columns="frequency"), ordinary.variables)


def test_with_nothing_selected_the_error_is_that_of_chance():
    X, y = marked(markers=0)
    method = {"name": "boruta", "max_rounds": 1}
    result = rfselect.stability(X, y, **QUICK | {"method": method}, resamples=3)
    assert result.jaccard is None
    assert result.holdout_error == pytest.approx(1 / 3)
    assert result.summary["holdout_error_by_class"] == {"ill": 1, "well": 0}


def test_subsamples_take_whole_subjects_and_keep_classes_and_batches_in_proportion():
    subject = np.arange(120) // 3
    plan = planned(marked(120)[0], subject % 4 == 0, groups=subject, strata=subject // 20)
    subject = subject[plan.problem.rows]
    draws = [plan.replicate(number)[0] for number in range(40)]
    for training in draws:
        assert not set(subject[training]) & set(subject[~training])
        cells = 2 * (subject // 20) + (subject % 4 == 0)
        assert np.bincount(cells, training).tolist() == [36, 12, 36, 12]
    assert not np.all(draws, axis=0).any()


def test_groups_keep_a_subjects_other_samples_out_of_training():
    rng, subject = np.random.default_rng(0), np.arange(160) // 4
    X = rng.normal(size=(40, 150))[subject] + 0.01 * rng.normal(size=(160, 150))
    fields = QUICK | {"method": {"name": "vita", "adjust": "none", "alpha": 0.3}, "resamples": 10}
    assert rfselect.stability(X, subject % 2, **fields).holdout_error < 0.05
    assert rfselect.stability(X, subject % 2, **fields, groups=subject).holdout_error > 0.3


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_categories_and_missing_values_predict(task):
    rng = np.random.default_rng(0)
    level, absent = rng.integers(6, size=150), rng.random(150) < 0.5
    X = marked(150, 30, 0)[0].assign(site=np.array(list("abcdef"))[level])
    X["v0"] = X["v0"].mask(absent)
    X.index = ["twin"] * 150
    amount = level % 2 + 2.0 * absent
    noisy = amount + 0.1 * rng.random(150)
    y = {"classification": amount.astype(str), "regression": noisy, "survival": (noisy, level != 9)}[task]
    result = rfselect.stability(X, y, **CALIBRATED, task=task, resamples=3)
    assert result.variables.set_index("name")["frequency"][["site", "v0"]].tolist() == [1, 1]
    assert result.holdout_error < 0.4 * result.summary["chance_error"]


def test_the_returned_spec_gives_the_same_result_however_it_is_run(monkeypatch):
    X, y = marked(shift=1)
    first = rfselect.stability(X, y, **QUICK | {"seed": None, "threads": 2}, resamples=4)
    monkeypatch.setattr(trials, "PART_SECONDS", 0.001)
    again = run_as_workers_do(lambda: planned(X.iloc[::-1, ::-1], y[::-1], **first.run.spec))
    assert findings(again) == findings(first)
    np.testing.assert_array_equal(again.table["frequency"][::-1], first.table["frequency"])


@pytest.mark.parametrize(
    ("y", "fields", "message"),
    [
        (np.arange(60) % 2, {"method": "ranking"}, "selects nothing"),
        (np.arange(60) == 0, {}, "needs 2 subjects of class 'True'"),
        ((np.arange(60), np.arange(60) == 0), {}, "needs 2 subjects with an event"),
        (np.arange(60) % 2, {"groups": np.arange(60) // 15}, "holds out none of the 4 subjects"),
        (np.arange(60) % 2, {"forest": {"min_node_size": 30}, "subsample": 0.5}, "On a subsample of 0.5"),
    ],
)
def test_refusals_name_the_cause(y, fields, message):
    with pytest.raises(rfselect.InputError, match=message):
        planned(marked()[0], y, **fields)
