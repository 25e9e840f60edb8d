import numpy as np
import pandas as pd
import pytest

import rfselect
from rfselect.arguments import with_data
from rfselect.jobs import plan_job
from rfselect.studies import trials
from rfselect.studies.recommending import holds_fdr, recommend, survivors
from rfselect.studies.specs import Tuning
from tests.studies.examples import QUICK, findings, marked, run_as_workers_do

BATCH, SUBJECT = np.arange(60) // 30, np.arange(60) // 3
IN_BATCHES = np.r_[np.arange(30) < 9, np.arange(30) < 21]
DESIGNS = {
    "plain": ({}, IN_BATCHES, np.roll(IN_BATCHES, 13)),
    "strata": ({"strata": BATCH}, IN_BATCHES, IN_BATCHES.reshape(2, 30)[:, ::-1].ravel()),
    "whole subjects": ({"groups": SUBJECT}, IN_BATCHES, np.roll(IN_BATCHES, 12)),
    "within subjects": ({"groups": SUBJECT}, np.arange(60) % 3 == 0, np.arange(60) % 3 == 1),
}


def planned(X, y, **fields):
    dataset, fields = with_data(X, y, {"seed": 1} | fields)
    return plan_job(dataset, Tuning(**fields))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_real_association_plays_no_part(design):
    columns, y, other_y = DESIGNS[design]
    X = marked(markers=0)[0]
    X.iloc[:, :20] += 3 * y[:, None]
    fields = QUICK | columns | {"replicates": 2, "grid": {"mtry": [30]}}
    result = rfselect.tune(X, y, **fields)
    assert result.scores[0]["sensitivity"] > 0
    assert findings(rfselect.tune(X, other_y, **fields)) == findings(result)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_new_outcome_respects_the_design(design):
    columns, y, _ = DESIGNS[design]
    plan = planned(marked()[0], y, **columns)
    first, second = (plan.replicate(number)[0].dataset for number in range(2))
    drawn = first.column("y").values
    assert (drawn != second.column("y").values).any()
    assert drawn.sum() == y.sum()
    for role, real in columns.items():
        counts = np.bincount(first.column(role).values.astype(int), drawn)
        assert sorted(counts) == sorted(np.bincount(real, y))


def test_planting_keeps_each_columns_values_and_leaves_the_others_alone():
    rng = np.random.default_rng(0)
    X = rng.poisson(np.exp(rng.normal(size=(400, 1))), (400, 60)).astype(float)
    X[rng.random(X.shape) < 0.05] = np.nan
    plan = planned(X, np.arange(400) < 100, planted=20)
    first, second = (plan.replicate(number)[0] for number in range(2))
    real = X[:, [int(name[1:]) for name in first.dataset.names]]
    np.testing.assert_array_equal(np.sort(first.dataset.values, axis=0), np.sort(real, axis=0))
    untouched = (first.effects == 0) & (second.effects == 0)
    np.testing.assert_array_equal(first.dataset.values[:, untouched], second.dataset.values[:, untouched])
    frame = pd.DataFrame(first.dataset.values)
    assert frame.loc[:, untouched].corr().min().min() > 0.3
    z_scores = 20 * frame.rank().corrwith(pd.Series(first.dataset.column("y").values)).abs()
    assert z_scores[first.effects > 0].mean() > 3 > 2 > z_scores[first.effects == 0].mean()


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_every_task_and_column_type(task):
    X, _ = marked(samples=90, variables=150)
    X = X.assign(site=list("abc") * 30, grade=pd.Categorical(list("xy") * 45, ["y", "x"], ordered=True))
    X.loc[::7, "v9"] = np.nan
    time = np.random.default_rng(1).random(90)
    y = {
        "classification": list("kkllmm") * 15,
        "regression": time,
        "survival": (time, np.arange(90) % 4 > 0),
    }[task]
    fields = {"exclude": ["v3"], "exclude_samples": ["1"], "replicates": 2, "grid": {}}
    result = rfselect.tune(X, y, **QUICK | fields)
    assert result.scores[0]["sensitivity"] > 0.2
    assert rfselect.select(X, y, **result.recommended).run.spec == result.recommended


def test_a_far_better_setting_is_recommended_and_others_are_dropped_early():
    X, y = marked()
    grid = {"trees": [1, 2, 3, 150]}
    result = rfselect.tune(X, y, **QUICK | {"forest": {"trees": 4}}, grid=grid, fdr=0.2, replicates=8)
    assert (result.summary["reason"], result.recommended["forest"]["trees"]) == ("more_sensitive", 150)
    assert [row["recommended"] for row in result.scores] == [False] * 4 + [True]
    assert [row["dropped"] for row in result.scores] == [False, True, True, True, False]
    assert [row["replicates"] < 8 for row in result.scores] == [False, True, True, True, False]


def test_where_no_setting_holds_it_says_so():
    result = rfselect.tune(*marked(), **QUICK | {"method": {"name": "vita", "adjust": "none"}}, replicates=8)
    assert (result.summary["fdr_holds"], result.summary["target_fdr"]) == (False, 0.05)
    assert result.warnings[-1].code == "no_setting_holds"
    assert "calibrated" in result.warnings[-1].detail
    finalists = [row for row in result.scores if not row["dropped"]]
    assert min(finalists, key=lambda row: row["fdr"])["recommended"]


def test_the_returned_spec_gives_the_same_result_however_it_is_run(monkeypatch):
    X, y = marked()
    shares = []
    first = rfselect.tune(X, y, **QUICK | {"seed": None, "threads": 2}, replicates=8, progress=shares.append)
    assert (np.diff(shares) > -1e-9).all()
    monkeypatch.setattr(trials, "PART_SECONDS", 0.02)
    again = run_as_workers_do(lambda: planned(X.iloc[::-1, ::-1], y[::-1], **first.run.spec))
    assert findings(again) == findings(first)
    assert again.run.spec == first.run.spec


def test_turning_replacement_off_subsamples():
    forest = planned(*marked(), method="vita", grid={"replace": [False]}).arms[1].analysis.forest
    assert (forest.replace, forest.sample_fraction) == (False, 0.632)


def test_a_default_tuning_plans_at_most_40_selections():
    dataset = rfselect.simulate().dataset
    usual = plan_job(dataset, rfselect.Analysis(outcome="class")).estimate.seconds
    assert plan_job(dataset, Tuning(outcome="class")).estimate.seconds <= 40 * usual


def scored(*rows):
    """From each setting's FDR, gain in sensitivity and its standard error."""
    fixed = {
        "method": "vita",
        "setting": "",
        "varied": "",
        "replicates": 8,
        "fdr_se": 0.01,
        "sensitivity_se": 0.1,
    }
    return [
        fixed
        | {"fdr": fdr, "sensitivity": 0.5 + gain, "sensitivity_gain": gain, "sensitivity_gain_se": error}
        for fdr, gain, error in rows
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0.03, 0, 0), (0.03, 0.05, 0.04)], (0, "default_kept")),
        ([(0.03, 0, 0), (0.03, 0.005, 0)], (0, "default_kept")),
        ([(0.03, 0, 0), (0.08, 0.3, 0.01)], (0, "default_kept")),
        ([(0.03, 0, 0), (0.01, 0.1, 0.01), (0.04, 0.2, 0.01), (0.06, 0.3, 0.01)], (2, "more_sensitive")),
        ([(0.1, 0, 0), (0.04, -0.1, 0.01), (0.01, -0.2, 0.01)], (1, "default_fails_fdr")),
        ([(0.1, 0, 0), (0.07, -0.1, 0.01), (0.09, 0.2, 0.01)], (1, "no_setting_holds")),
    ],
)
def test_the_rule_of_recommendation(rows, expected):
    scores = [row | {"fdr_holds": holds_fdr(row, 0.05, presumed=False)} for row in scored(*rows)]
    assert recommend(scores, list(range(len(rows))), 0.05)[:2] == expected


def test_an_fdr_that_is_presumed_to_hold_fails_only_beyond_noise():
    within_noise, beyond = scored((0.065, 0, 0), (0.075, 0, 0))
    assert holds_fdr(within_noise, 0.05, presumed=True)
    assert not holds_fdr(within_noise, 0.05, presumed=False)
    assert not holds_fdr(beyond, 0.05, presumed=True)


def test_small_data_get_more_replicates():
    assert planned(*marked()).spec.replicates == 40
    assert planned(*marked(100, 5000)).spec.replicates == 8


def test_a_less_sensitive_setting_is_hopeless_only_while_the_default_holds():
    others = [(0.01, -0.2, 0.01), (0.2, 0.3, 0.01), (0.04, 0.1, 0.01)]
    assert survivors(scored((0.02, 0, 0), *others), [0, 1, 2, 3], 0.05, 3) == [0, 2, 3]
    assert survivors(scored((0.2, 0, 0), *others), [0, 1, 2, 3], 0.05, 2) == [0, 1, 3]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"method": "ranking"}, "selects nothing"),
        ({"planted": 200}, "leave none as noise"),
        ({"grid": {"min_node_size": [100]}}, "no tree could grow"),
    ],
)
def test_refusals_name_the_cause(fields, message):
    with pytest.raises(rfselect.InputError, match=message):
        planned(*marked(), **fields)
